// This checkout as a plugin marketplace: a scratch repository of its files, which git can clone over loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { CHECKOUT, emptyRepo, TestProject } from '../../support/project';

/** What a commit of the working tree would contain, so it has no build. The tests are left out, for speed. */
export function copyOfCheckout() {
  const copy = emptyRepo({}, 'my baton');
  const names = new TestProject(CHECKOUT).git('ls-files', '-zco', '--exclude-standard', '--', ':!test').split('\0');
  for (const name of names.filter((name) => name && existsSync(path.join(CHECKOUT, name)))) {
    cpSync(path.join(CHECKOUT, name), copy.path(name));
  }
  return copy.commit('Baton');
}

/** Speaks git's smart protocol, since Claude Code makes a shallow clone. */
export async function serveRepository({ dir }: TestProject) {
  const server = createServer((request, response) => {
    const isListing = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}`);
    if (isListing) response.write('001e# service=git-upload-pack\n0000');
    const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), dir]);
    if (!isListing) request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/baton.git`, stop: () => server.close() };
}
