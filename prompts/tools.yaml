# The tools that models are offered.

list_files:
  description: List the repository's files, leaving out ignored ones.
  parameters:
    type: object
    properties:
      path: { type: string, description: A folder to list. Leave it out for the whole repository. }

read_file:
  description: Read a text file, with line numbers. A long file comes in parts.
  parameters:
    type: object
    properties:
      path: { type: string, description: Relative to the repository's root. }
      offset: { type: integer, description: "The first line to read, counting from 1." }
      limit: { type: integer, description: How many lines to read. }
    required: [path]

search:
  description: Find the lines that match a regular expression, as path:line:text.
  parameters:
    type: object
    properties:
      pattern: { type: string, description: "A regular expression. Start it with (?i) to ignore case." }
      path: { type: string, description: A file or folder to search. Leave it out for the whole repository. }
    required: [pattern]

edit_file:
  description: Replace text in a file. The old text must appear exactly once, unless replace_all is set.
  parameters:
    type: object
    properties:
      path: { type: string }
      old_text: { type: string, description: "Exactly as it is in the file, without line numbers." }
      new_text: { type: string }
      replace_all: { type: boolean }
    required: [path, old_text, new_text]

write_file:
  description: Create a file, or replace one whole. Missing folders are created.
  parameters:
    type: object
    properties:
      path: { type: string }
      content: { type: string }
    required: [path, content]

shell:
  description: Run a shell command in the repository's root, and get its output and exit status.
  parameters:
    type: object
    properties:
      command: { type: string }
      timeout_s: { type: integer, description: Seconds before it is killed. The default is 600. }
    required: [command]

propose_plan:
  description: Show the team a plan for them to confirm. It replaces any plan that is still waiting, and ends your turn.
  parameters:
    type: object
    properties:
      tasks:
        type: array
        items:
          type: object
          properties:
            title: { type: string, description: "One short line, like a commit's subject." }
            brief: { type: string, description: All that the agent needs to know. }
            after:
              type: array
              items: { type: integer }
              description: "Earlier tasks that must be merged first, by index, counting from 0."
            workflow: { type: string, description: In place of the project's usual one. }
            agent: { type: string, description: In place of the project's engineer. }
          required: [title, brief]
    required: [tasks]
