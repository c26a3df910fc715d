// A certified OpenID provider on loopback, which prints its address. Its argument is the client's redirect address.
// It signs in, with no form, whoever was last put to /next as JSON claims.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
let next = {};

const provider = new Provider(issuer, {
  clients: [{ client_id: "stoa", client_secret: "the-client-secret", redirect_uris: process.argv.slice(2) }],
  claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
  cookies: { keys: ["a key for tests"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => next }),
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  pkce: { required: () => true },
  ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
});
const serve = provider.callback();

server.on("request", async (request, response) => {
  if (request.url === "/next") {
    next = await json(request);
    response.end();
  } else if (request.url.startsWith("/interaction/")) {
    const grant = new provider.Grant({ accountId: next.sub, clientId: "stoa" });
    grant.addOIDCScope("openid email profile");
    const outcome = { login: { accountId: next.sub }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, outcome);
  } else {
    serve(request, response);
  }
});
process.stdout.write(`${issuer}\n`);
