import { Shell } from "@/shell";
import { destinations, routes } from "./routes";

export function App() {
  return <Shell routes={routes} destinations={destinations} />;
}
