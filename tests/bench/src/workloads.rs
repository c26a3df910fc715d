//! The standard workloads.

use serde_json::json;
use stoa_testkit::Script;
use uuid::Uuid;

const TOOL_STEPS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Tools {
    None,
    /// Writes files and reads them back, in turn.
    Files,
    Terminal,
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    pub concurrency: usize,
    pub turns: usize,
    /// Turns taken one by one before the clock starts.
    pub warmup: usize,
    pub tokens: usize,
    pub delay_ms: u64,
    pub tools: Tools,
    /// Every turn at once, so it needs a higher limit per person, and a fresh stack for each run.
    pub fan_in: bool,
    /// Hermes takes it too.
    pub is_compared: bool,
}

pub const W1: Workload = Workload {
    name: "W1",
    concurrency: 1,
    turns: 30,
    warmup: 2,
    tokens: 20,
    delay_ms: 0,
    tools: Tools::None,
    fan_in: false,
    is_compared: true,
};
const W2: Workload = Workload { name: "W2", concurrency: 32, turns: 64, tokens: 200, ..W1 };

pub const ALL: [Workload; 8] = [
    W1,
    W2,
    // W2 is over before the connection pools have settled. This is the steady state.
    Workload { name: "W2-long", turns: 2000, is_compared: false, ..W2 },
    with_tools("W3-files", Tools::Files),
    with_tools("W3-terminal", Tools::Terminal),
    Workload { is_compared: false, ..fan_in("W4-100", 100) },
    Workload { is_compared: false, ..fan_in("W4-500", 500) },
    fan_in("W4-1000", 1000),
];

const fn with_tools(name: &'static str, tools: Tools) -> Workload {
    Workload { name, concurrency: 8, turns: 16, warmup: 1, tools, ..W1 }
}

const fn fan_in(name: &'static str, turns: usize) -> Workload {
    Workload { name, concurrency: turns, turns, warmup: 1, tokens: 100, delay_ms: 50, fan_in: true, ..W1 }
}

impl Workload {
    /// One turn's message. Its files and output are its own, so no other turn's can pass its checks.
    pub fn prompt(&self) -> String {
        let turn = Uuid::now_v7().simple();
        let ending = Script::new().tokens(self.tokens).delay_ms(self.delay_ms);
        let script = (0..TOOL_STEPS).fold(ending, |script, step| match self.tools {
            Tools::None => script,
            Tools::Files => {
                let path = format!("{turn}-{}.txt", step / 2);
                let content = format!("text {} of {turn}", step / 2);
                match step % 2 {
                    0 => script.call("write_file", json!({"path": path, "content": content})),
                    _ => script.call("read_file", json!({"path": path})).expect(&content),
                }
            }
            // Only a shell that really ran turns the sum into the expected number.
            Tools::Terminal => script
                .call("terminal", json!({"command": format!("echo {turn}:$((100 + {step}))")}))
                .expect(&format!("{turn}:{}", 100 + step)),
        });
        format!("Turn {turn}\n{script}")
    }
}
