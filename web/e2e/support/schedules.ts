import type { components } from "../../src/api/schema";
import { body, type Person } from "./stack";

/** Due far ahead, so that it runs only when a test says so. */
export async function scheduleOf(
  owner: Person,
  name: string,
  more: Partial<components["schemas"]["NewSchedule"]> = {},
) {
  const schedule = { name, prompt: name, schedule: "0 9 29 2 *", ...more };
  return body(await owner.api.POST("/api/v1/schedules", { body: schedule }));
}

/** Presses Run now, and waits for the run to end. */
export async function fire(person: Person, { id }: { id: string }) {
  const started = body(
    await person.api.POST("/api/v1/schedules/{id}/run", { params: { path: { id } }, body: {} }),
  );
  await person.api.GET("/api/v1/runs/{id}/events", {
    params: { path: { id: started.run_id } },
    parseAs: "text",
  });
  return started;
}
