// A real OpenID provider for the sign-in tests: npm's oidc-provider, with a
// login form that accepts any name. NAME signs in as NAME@example.com.
// "unverified" has no verified address, and "crowded" has too many groups from their
// second sign-in on, which is then said as Entra says it.
// Usage: node provider.mjs PACKAGE_DIR ISSUER REDIRECT_URI
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [dir, issuer, redirect] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${dir}/lib/index.js`));

const logins = {};
const overage = { _claim_names: { groups: "src1" }, _claim_sources: { src1: { endpoint: `${issuer}/groups` } } };

const provider = new Provider(issuer, {
  clients: [{ client_id: "hearsay", client_secret: "example-secret", redirect_uris: [redirect] }],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } },
  cookies: { keys: ["example-key"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({
      sub,
      name: `Example ${sub}`,
      email: sub.includes("@") ? sub : `${sub}@example.com`,
      email_verified: sub !== "unverified",
      ...(sub === "crowded" && logins[sub] > 1 ? overage : { groups: ["billing-owners"] }),
    }),
  }),
});

async function login(req, res) {
  const { params } = await provider.interactionDetails(req, res);
  if (req.method === "GET") {
    res.setHeader("Content-Type", "text/html");
    return res.end(`<link rel="icon" href="data:,"><form method="post"><input name="login"><button>Log in</button></form>`);
  }
  const accountId = new URLSearchParams(await text(req)).get("login");
  logins[accountId] = (logins[accountId] ?? 0) + 1;
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(req, res, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
const { hostname, port } = new URL(issuer);
createServer((req, res) => (req.url.startsWith("/interaction/") ? login(req, res) : serve(req, res)))
  .listen(port, hostname, () => console.log("provider ready"));
