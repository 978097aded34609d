# What `npm run catalog` measures to make scores.json. docs/catalogue.md describes the fields.

# Servers that need nothing but files
- package: "@modelcontextprotocol/server-filesystem"
  versions: [2025.11.25, 2025.12.18, 2026.8.31]
  aliases: [filesystem]
  args: ["."]
- package: "@modelcontextprotocol/server-memory"
  versions: [2026.8.31]
  aliases: [memory]
- package: "@modelcontextprotocol/server-everything"
  versions: [2026.8.31]
  aliases: [everything]
- package: "@modelcontextprotocol/server-sequential-thinking"
  versions: [2026.8.31]
  aliases: [sequential-thinking, sequentialthinking]
- package: mcp-hello-world
  versions: [1.1.2]
  aliases: [hello-world]
- package: "@eslint/mcp"
  versions: [0.3.13]
  aliases: [eslint]
- package: "@cyanheads/git-mcp-server"
  versions: [2.15.3]
  aliases: [git-mcp-server]
  env: { MCP_TRANSPORT_TYPE: stdio }
- package: repomix
  versions: [1.19.0]
  args: [--mcp]

# Servers that need a database or a browser
- package: "@modelcontextprotocol/server-postgres"
  versions: [0.6.2]
  aliases: [postgres]
  args: ["postgresql://vouch@127.0.0.1:5432/postgres"]
  services: [postgres]
- package: "@bytebase/dbhub"
  versions: [0.21.2]
  aliases: [dbhub]
  args: [--transport, stdio, --dsn, "postgres://vouch:unused@127.0.0.1:5432/postgres?sslmode=disable"]
  services: [postgres]
- package: "@modelcontextprotocol/server-redis"
  versions: [2025.4.25]
  aliases: [redis]
  args: ["redis://127.0.0.1:6379"]
  services: [redis]
- package: mongodb-mcp-server
  versions: [1.2.0]
  aliases: [mongodb]
  env: { MDB_MCP_TELEMETRY: disabled, MDB_MCP_CONNECTION_STRING: "mongodb://127.0.0.1:27017" }
  services: [mongodb]
- package: "@playwright/mcp"
  versions: [0.0.86]
  aliases: [playwright]
  args: [--headless, --isolated, --no-sandbox, --executable-path, "${CHROMIUM}"]
  services: [chromium]
- package: chrome-devtools-mcp
  versions: [1.13.0]
  aliases: [chrome-devtools]
  args:
    [--headless, --isolated, --no-usage-statistics, --chromeArg=--no-sandbox, --executablePath, "${CHROMIUM}"]
  services: [chromium]
  timeout: 45s
- package: "@modelcontextprotocol/server-puppeteer"
  versions: [2025.5.12]
  aliases: [puppeteer]
  env: { DOCKER_CONTAINER: "true", PUPPETEER_EXECUTABLE_PATH: "${CHROMIUM}" }
  services: [chromium]

# Servers that can partly be measured without a network
- package: shadcn
  versions: [4.24.1]
  args: [mcp]
  network: true
- package: next-devtools-mcp
  versions: [0.4.0]
  aliases: [next-devtools]
  env: { NEXT_TELEMETRY_DISABLED: "1" }
- package: mcp-server-fetch
  from: conda-forge
  versions: [2025.4.7]
  aliases: [fetch]
  # It runs `npm install` on its first page, which would otherwise retry for minutes.
  env: { npm_config_offline: "true" }

# Servers that need their vendor's service
- package: "@modelcontextprotocol/server-github"
  versions: [2025.4.8]
  aliases: [github]
  network: true
  credentials: [GITHUB_PERSONAL_ACCESS_TOKEN]
- package: "@modelcontextprotocol/server-slack"
  versions: [2025.4.25]
  aliases: [slack]
  network: true
  credentials: [SLACK_BOT_TOKEN, SLACK_TEAM_ID]
- package: "@modelcontextprotocol/server-brave-search"
  versions: [0.6.2]
  aliases: [brave-search]
  network: true
  credentials: [BRAVE_API_KEY]
- package: "@upstash/context7-mcp"
  versions: [4.7.1]
  aliases: [context7]
  network: true
- package: "@notionhq/notion-mcp-server"
  versions: [2.5.2]
  aliases: [notion, notionApi]
  network: true
  credentials: [NOTION_TOKEN]
- package: "@supabase/mcp-server-supabase"
  versions: [0.13.0]
  aliases: [supabase]
  # The docs feature asks its vendor for a schema before it lists any tool.
  args: [--features, "account,database,debugging,development,functions,branching,storage"]
  network: true
  credentials: [SUPABASE_ACCESS_TOKEN]
- package: tavily-mcp
  versions: [0.2.22]
  aliases: [tavily]
  network: true
  credentials: [TAVILY_API_KEY]
- package: firecrawl-mcp
  versions: [3.22.2]
  aliases: [firecrawl]
  network: true
  credentials: [FIRECRAWL_API_KEY]
- package: figma-developer-mcp
  versions: [0.13.2]
  aliases: [framelink]
  args: [--stdio]
  env: { DO_NOT_TRACK: "1" }
  network: true
  credentials: [FIGMA_API_KEY]
- package: "@antv/mcp-server-chart"
  versions: [0.9.10]
  aliases: [mcp-server-chart]
  network: true
