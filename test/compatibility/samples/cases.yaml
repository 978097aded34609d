- tool: accepts_invalid
  name: it answers
  server: own
  arguments: { name: Ada }
  expect: { contains: [ok], equals: ok, matches: ^ok$, error: false }
