import { CASES, playStory } from '../../test/support/api-story';

/** Bytes are counted by the server, which also sees a request whose sender is killed before it can record it. */
export async function benchUploads() {
  console.log('\nOne task on the API engine: request bodies as the server received them');
  for (const how of CASES) {
    for (const threads of [false, true]) {
      const { service, status, kills } = await playStory(how, threads);
      const kilobytes = Math.round(service.requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000);
      const { input, cacheRead, cacheWrite } = status.api.tokens;
      const counts = `${service.requests.length} requests, ${kills} kills, ${input + cacheRead + cacheWrite} input tokens`;
      console.log(`${String(kilobytes).padStart(5)} KB  ${how}, ${threads ? 'with' : 'without'} threads: ${counts}`);
    }
  }
}
