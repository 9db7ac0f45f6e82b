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
plan_size: "a plan has from 1 to {{ most }} tasks"
plan_task_empty: "task {{ index }} needs a title and a brief"
plan_order: "\"after\" in task {{ index }} may name only earlier tasks, counting from 0"
sent_file: "<file name=\"{{ name }}\">\n{{ text }}\n</file>"
