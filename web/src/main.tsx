import { App } from "./app/App";
import { start } from "./app/start";

start(<App />);
