// A real OpenID provider for one client. It signs in whoever types a name of the form `NAME+GROUP+GROUP`.
import { once } from "node:events";
import { createServer } from "node:http";

import Provider from "oidc-provider";

const [callback, secret] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: "nodgate", client_secret: secret, redirect_uris: [callback] }],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["preferred_username", "groups"] },
  findAccount(_, sub) {
    const [name, ...groups] = sub.split("+");
    const email = { email: `${name}@example.com`, email_verified: !groups.includes("unverified") };
    return { accountId: sub, claims: () => ({ sub, preferred_username: name, groups, ...email }) };
  },
});
server.on("request", provider.callback());
console.log(issuer);
