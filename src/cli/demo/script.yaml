# What the demo's model says. A request gets the first part whose `when` it contains, and of
# that part the reply after those it has had. The first attempt is wrong on purpose.

- when: propose_plan
  replies:
    - { tool: read_file, input: { path: calendar.sh } }
    - text: "`days_in` gives February 28 days in every year, so leap days are refused. One task will fix it."
      tool: propose_plan
      input:
        tasks:
          - title: Allow bookings on leap days
            brief: Make days_in in calendar.sh return 29 for February of a leap year, and add a test for 2028.

- when: "VERDICT: PASS"
  replies:
    - { tool: shell, input: { command: sh test.sh } }
    - text: "Follows the full leap year rule, and adds a test for 2028.\n\nVERDICT: PASS"

- when: rejected the change
  replies:
    - { tool: shell, input: { command: "echo '# Looked at again after a rejection.' >> calendar.sh" } }
    - text: Being scripted, I cannot act on the reason, so I left a comment.

- when: "FAIL: month 2 of 2100"
  replies:
    - tool: edit_file
      input: { path: calendar.sh, old_text: "$1 % 4 == 0", new_text: "$1 % 4 == 0 && ($1 % 100 != 0 || $1 % 400 == 0)" }
    - { tool: shell, input: { command: sh test.sh } }
    - text: A century is a leap year only if it divides by 400. Fixed that.

- when: ""
  replies:
    - { tool: read_file, input: { path: calendar.sh } }
    - { tool: edit_file, input: { path: calendar.sh, old_text: echo 28, new_text: "echo $((28 + ($1 % 4 == 0)))" } }
    - { tool: edit_file, input: { path: test.sh, old_text: expect 2100, new_text: "expect 2028 2 29\nexpect 2100" } }
    - text: February now has 29 days every fourth year.
