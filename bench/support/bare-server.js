// The floor for a registry: node:http, sending one recorded reply to every request.
import { createServer } from "node:http";

const { headers, body } = JSON.parse(process.argv[2]);
const bytes = Buffer.from(body, "base64");
const server = createServer((_, response) => response.writeHead(200, headers).end(bytes));
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
