# Short texts that go to a model in the middle of its work. Each is a template.

unknown_tool: "There is no tool called {{ name }}. The tools are: {{ known | join(', ') }}."
bad_arguments: "The call was not run, because its arguments are wrong: {{ cause }}. Call it again with a JSON object that follows the tool's schema."
cut_off: Your reply was cut off at the output limit, and nothing in it was run. Work in smaller steps.
call_as_text: That tool call was written as text, so nothing ran. Make it again as a real tool call.
elided: "[Removed to save space. Call the tool again if you need it.]"
last_steps: You are almost out of steps. Give your final answer now, from what you already know.
no_output: (no output)
no_match: Nothing matches.
more_files: "[{{ count }} more files. List a folder to see them.]"
more_lines: "[The file has {{ total }} lines. Continue with offset {{ next }}.]"
past_the_end: "The file has only {{ total }} lines."
more_matches: "[More matches were left out. Narrow the pattern or the path.]"
not_text: This file is binary or too large to read.
failed: "That failed: {{ cause }}"
old_text_count: "old_text appears {{ count }} times, so nothing was changed. {% if count %}Include more of the text around it, or set replace_all.{% else %}Read the file and copy the text exactly.{% endif %}"
saved: Saved.
exit_status: "[exit status {{ status }}]"
timed_out: "[killed after {{ seconds }} seconds]"
said_by: "{{ name }}: {{ text }}"
plan_now: "{{ name }}: {{ text }}\n\n(Turn what has been discussed into a plan now, with propose_plan.)"
plan_proposed: "{{ text }}\n\n(I called propose_plan with these tasks: {{ titles | join('; ') }})"
sent_file: "<file name=\"{{ name }}\">\n{{ text }}\n</file>"
sent_picture: "A picture is attached: {{ path }}"
plan_taken: The team will be shown the plan. End your turn now, with a sentence or two for them.
steer: "A note from {{ name }}, who is following your work: {{ text }}\n\nTake it into account and carry on with the task."
task_again: "In case the interruption lost it, this is the task again. What you have done so far is still in the checkout.\n\n{{ brief }}\n\n{{ notes | join('\n\n') }}"
denied: That was not allowed. Carry on with the task without it.
host_refused: "The sandbox's proxy refused {{ host }}. An admin can allow it for this project."
service_failed: "The service {{ name }} did not come up on port {{ port }}:\n{{ output }}"
setup_failed: "The set-up that installs the dependencies failed with status {{ status }}:\n{{ output }}"
unprepared: "\n\n## A problem before you start\n\n{{ problem }}"
submodule_absent: "The submodule {{ path }} is empty, because it is not initialised in the project's repository. There, run: git submodule update --init --recursive"
large_file_absent: "{{ path }} is only a Git LFS pointer, because the project's repository lacks its content. There, run: git lfs pull"
transcript_full: The transcript ends here, at its limit of 2 MB.
measured: "[the value is {{ value }}, and must be {{ rule }}]"
not_measured: '[it printed no line such as {"value": 0.93}]'
prechecked: "This command was run on the checkout just now, and {{ 'passed' if passed else 'failed' }}: {{ command }}\n\n<output>\n{{ output }}\n</output>"
follow_up: "This follows up an earlier job:\n\n{{ context }}"
weakened: |
  Changed checks: {{ changed | join(", ") }}
  {% if output %}
  Their original versions fail on the new code:
  {{ output }}
  {% endif %}
  {% for line in silenced %}
  Skipped or removed: {{ line }}
  {% endfor %}
job_with_diff: "{{ context }}\n\n<diff>\n{{ diff }}\n</diff>"
beside_base: "[on the base commit]\n{{ base }}\n\n[on the job's commit]\n{{ own }}"
revert: "Revert \"{{ title }}\"\n\nThis reverts commit {{ commit }}, from job {{ job }}."
failed_checks: |
  {% for check in failed %}
  [{{ check.name }}]
  {{ check.output }}

  {% endfor %}
remarks: |
  {% for remark in remarks %}
  {{ remark.author }}{{ ", on " ~ remark.path if remark.path else "" }}{{ ":" ~ remark.line if remark.line else "" }}: {{ remark.text }}

  {% endfor %}
overview: |-
  # The project {{ name }}, whose state is: {{ state }}
  {{ description }}
  {% if jobs %}
  Recent jobs, newest first:
  {% endif %}
  {% for job in jobs %}
  - #{{ job.id }} {{ job.title }}: {{ job.status }}{{ " (" ~ job.reason ~ ")" if job.reason else "" }}
  {% endfor %}
recap: |
  {% if recap %}

  # Earlier in this conversation, in summary

  {{ recap }}

  {% endif %}
recap_writer: |
  You keep the minutes of a team's planning chat.
  {% include "recap" %}
recap_now: "Summarise this whole conversation, with any earlier summary, in at most 600 words. Keep every decision, constraint, name and open question, and who wanted what. Write only the summary, and propose no plan."
handoff: |
  The team discussed this with a planner. Do what they settled on. Where they changed their minds, the later word counts.
  {% include "recap" %}

  <discussion>
  {{ turns | join("\n\n") }}
  </discussion>
