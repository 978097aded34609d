- id: book-shelf
  prompt: Which shelf is book B3 on?
  server: server.json
  expected_tools: [[get, get_item]]
  success_criteria: Says shelf P4.

- id: book-author
  prompt: Who is the author of book B2?
  server: server.json
  expected_tools: [[get, get_item]]
  success_criteria: Names George Eliot.

- id: book-title
  prompt: What is the title of book B4?
  server: server.json
  expected_tools: [[get, get_item]]
  success_criteria: Names Emma.

- id: search-author
  prompt: Search the catalogue for "Austen".
  server: server.json
  expected_tools: [query]
  success_criteria: Lists Persuasion and Emma.

- id: search-title
  prompt: Is "Frankenstein" in the catalogue?
  server: server.json
  expected_tools: [query]
  success_criteria: Says that it is, by Mary Shelley.

- id: search-word
  prompt: Does the catalogue have anything with "march" in it?
  server: server.json
  expected_tools: [query]
  success_criteria: Names Middlemarch.

- id: member-number
  prompt: Find the member number of "Hill School".
  server: server.json
  expected_tools: [query_v2]
  success_criteria: Says M1.

- id: member-branch
  prompt: Which branch is "River Reading Club" registered at?
  server: server.json
  expected_tools: [query_v2]
  success_criteria: Says South.

- id: member-exists
  prompt: Is "Harbour College" registered as a member?
  server: server.json
  expected_tools: [query_v2]
  success_criteria: Says that it is, as M3.

- id: borrowed
  prompt: What has M1 borrowed at the moment?
  server: server.json
  expected_tools: [lookup]
  success_criteria: Names B1.

- id: borrowed-count
  prompt: How many loans does M2 hold?
  server: server.json
  expected_tools: [lookup]
  success_criteria: Says one, B2.

- id: borrowed-none
  prompt: Has M3 borrowed anything?
  server: server.json
  expected_tools: [lookup]

- id: overdue
  prompt: Which loans are overdue?
  server: server.json
  expected_tools: [report]
  success_criteria: Names B1.

- id: overdue-days
  prompt: How many days late is the most overdue loan?
  server: server.json
  expected_tools: [report]
  success_criteria: Says 12.

- id: lend
  prompt: Lend B3 to M3.
  server: server.json
  expected_tools:
    - tool: proc
      arguments: { item: B3, who: M3 }
  success_criteria: Confirms that B3 is lent.
  tags: [writes]

- id: check-out
  prompt: Check out B4 for M1.
  server: server.json
  expected_tools: [proc]
  success_criteria: Confirms that B4 is lent.
  tags: [writes]

- id: return
  prompt: B1 was returned today. Record that.
  server: server.json
  expected_tools: [proc_2]
  success_criteria: Confirms that B1 is returned.
  tags: [writes]

- id: return-then-lend
  prompt: B2 was returned. Record that. Then lend B2 to M3.
  server: server.json
  expected_tools: [proc_2, proc]
  ordered: true
  success_criteria: Confirms that B2 is lent to M3.
  tags: [writes]
