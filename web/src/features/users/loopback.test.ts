import { expect, test } from "vitest";
import { isLoopback } from "./loopback";

test.each([
  ["127.0.0.1:8780", true],
  ["127.1.2.3", true],
  ["LOCALHOST:8780", true],
  ["stoa.localhost", true],
  ["[::1]:8780", true],
  ["0.0.0.0:8780", true],
  ["192.168.1.127", false],
  ["127.0.0.1.example.com", false],
  ["localhost.example.com", false],
])("a link to %s is local: %s", (host, isLocal) => {
  expect(isLoopback(`http://${host}/invite?token=localhost`)).toBe(isLocal);
});
