import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { freePorts } from "../support/cluster";
import { releasedRepo, Repo } from "../support/git";
import { tempFolder, tenantgate } from "../support/process";

const { repo, before, fix, later } = releasedRepo();
repo.git("tag", "v1.0.9-gateway", later);
repo.git("tag", "v1.0.9-billing", before);
repo.git("tag", "v2.0.0", later);
repo.git("tag", "2.0.0", before);

const BASIC = Buffer.from("ci:hunter2/x").toString("base64");
let origin = "";
const server = createServer((request, response) => {
  const url = new URL(request.url!, origin);
  const [, kind, value] = url.pathname.split("/").map(decodeURIComponent);
  if (kind === "json") response.end(`\uFEFF${JSON.stringify({ version: value, git: { commit: fix } })}`);
  else if (kind === "text") response.end(`${value}\n`);
  else if (kind === "status") response.writeHead(Number(value)).end('{"version":"v1.0.7"}');
  else if (kind === "redirect") response.writeHead(302, { location: value }).end();
  else if (kind === "private") response.end(request.headers.authorization === `Basic ${BASIC}` ? "v1.0.7" : "no");
  else if (kind === "echo") response.end(url.searchParams.get("token"));
  else if (kind === "large") response.end("v".repeat(2 << 20));
  else response.write("v1.0.7");
});
beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => server.close().closeAllConnections());

async function trace(pages: string[], flags: string[] = [], folder = repo.folder) {
  const envs = pages.flatMap((page, index) => ["--env", `e${index}=${page.startsWith("/") ? origin : ""}${page}`]);
  const result = await tenantgate(["trace", fix.slice(0, 8), "--repo", folder, ...envs, "--json", ...flags]);
  const report = JSON.parse(result.stdout);
  const column = (key: string) => report.environments.map((each: Record<string, string>) => each[key]);
  return { ...result, report, statuses: column("status"), reasons: column("reason") };
}

test("exits 0 when it is live everywhere, and lists the tags that carry it", async () => {
  const { status, report, stderr } = await trace(["/json/1.0.7", `/text/${repo.git("describe", later)}`]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(report).toEqual({
    commit: fix,
    subject: "Clear the ranges",
    tags: ["v1.0.7", "v1.0.9-gateway", "v2.0.0"],
    environments: [
      { name: "e0", version: "1.0.7", status: "live", reason: "tag v1.0.7 contains the commit" },
      expect.objectContaining({ status: "live", reason: `commit ${later.slice(0, 10)} contains the commit` }),
    ],
  });
});

test("exits 1 when it is missing or reverted somewhere, and 2 when there is only doubt", async () => {
  const found = await trace(["/json/v1.0.7", "/json/v1.0.6", "/json/v1.0.8", "/json/v7.0.0"]);
  expect(found).toMatchObject({ status: 1, statuses: ["live", "not-live", "reverted", "unknown"] });
  const doubt = await trace(["/json/v1.0.7", "/json/main", "/json/2.0.0"]);
  expect(doubt).toMatchObject({ status: 2, statuses: ["live", "unknown", "unknown"] });
  expect(doubt.reasons[2]).toMatch(/ambiguous: tag 2.0.0 contains neither .* tag v2.0.0 contains the commit/);
});

test("prints a table, and says which paths the commit touches", async () => {
  const envs = [`test=${origin}/json/v1.0.7`, `prod=${origin}/text/v1%1B[2J`];
  const args = ["trace", fix, "--env", ...envs, "--path", "./gateway/", "billing", "gate"];
  const { stdout } = await tenantgate(args, { cwd: path.join(repo.folder, "billing"), env: { GIT_DIR: tempFolder() } });
  expect(stdout.split("\n")).toEqual([
    `Commit  ${fix} Clear the ranges`,
    "Path    the commit touches ./gateway/",
    "Path    the commit does not touch billing",
    "Path    the commit does not touch gate",
    "Tags    v1.0.7, v1.0.9-gateway, v2.0.0",
    "",
    "ENVIRONMENT  VERSION      STATUS   EVIDENCE",
    "test         v1.0.7       live     tag v1.0.7 contains the commit",
    'prod         v1\\u001b[2J  unknown  "v1\\u001b[2J" is not a version, a tag or a commit',
    "",
  ]);
});

test("the field and the scope can be named", async () => {
  expect((await trace(["/json/x", "/json/v1.0.6#version"], ["--field", "git.commit"])).statuses).toEqual([
    "live",
    "not-live",
  ]);
  expect((await trace(["/json/1.0.9"])).statuses).toEqual(["unknown"]);
  expect((await trace(["/json/1.0.9"], ["--scope", "billing"])).statuses).toEqual(["not-live"]);
  expect((await trace(["/json/1.0.9"], ["--path", "gateway"])).statuses).toEqual(["live"]);
});

test("a failed request is unknown, whatever the body says", async () => {
  const closed = `http://127.0.0.1:${(await freePorts(1))[0]}`;
  const away = `/redirect/${encodeURIComponent(`${closed}/json/v1.0.7`)}`;
  const pages = ["/status/503", closed, "/stall", "/large", away, "/redirect/%23"];
  const { statuses, reasons } = await trace(pages, ["--request-timeout", "2"]);
  expect(statuses).toEqual(pages.map(() => "unknown"));
  const causes = ["HTTP 503", "refused", "within 2 s", "too large", "another server", "more than 5 times"];
  expect(reasons).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

test("credentials in a URL are used, and never printed", async () => {
  const signedIn = origin.replace("//", "//ci:hunter2%2Fx@");
  const pages = ["/private", "/redirect/%2Fprivate", "/status/401/hunter2?key=hunter2", "/echo?token=hunter2-1"];
  const { statuses, stdout, stderr } = await trace(pages.map((page) => signedIn + page));
  expect(statuses).toEqual(["live", "live", "unknown", "unknown"]);
  const slips = await Promise.all([
    tenantgate(["trace", fix, "--env", "a=k8s:b/c", `--evn=prod=${signedIn}`]),
    tenantgate(["trace", `prod=${signedIn}`, "--repo", repo.folder, "--env", "a=k8s:b/c"]),
    tenantgate(["trace", fix, "--repo", signedIn, "--env", "a=k8s:b/c"]),
  ]);
  expect(slips.map(({ status }) => status)).toEqual([2, 2, 2]);
  expect(JSON.stringify([stdout, stderr, slips])).not.toMatch(new RegExp(`hunter2|${BASIC}`));
});

test.each([1, 3])("a clone of depth %i is unknown, and a bare one is enough", async (depth) => {
  const [shallow, bare] = [tempFolder(), tempFolder()];
  repo.git("clone", `--depth=${depth}`, `file://${repo.folder}`, shallow);
  repo.git("clone", "--bare", repo.folder, bare);
  const result = await trace(["/json/v1.0.7"], [], shallow);
  expect(result).toMatchObject({ status: 2, statuses: ["unknown"], reasons: [expect.stringContaining("--unshallow")] });
  expect((await trace(["/json/v1.0.7"], ["--path", "gateway"], bare)).statuses).toEqual(["live"]);
});

test.each([
  [["0123abc", "--repo", repo.folder], "does not name one commit"],
  [["v1.0.6..v1.0.7", "--repo", repo.folder], "does not name one commit"],
  [["HEAD", "--repo", new Repo().folder], "does not name one commit"],
  [[fix, "--repo", tempFolder()], "not a git repository"],
  [[fix, "--repo", path.join(repo.folder, "none")], "no such folder"],
  [[fix, "--repo", repo.folder, "--path", "../x"], "from the repository's root"],
])("refuses %j", async (args, cause) => {
  const result = await tenantgate(["trace", ...args, "--env", `prod=${origin}/json/v1.0.7`]);
  expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
