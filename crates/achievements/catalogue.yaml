# The badges, and what they count. Their ids, names, thresholds and keywords are those of Hermes Agent's achievements
# plugin (MIT, first written by PCinkusz), so that people who move in keep what they have earned.
#
# A metric is worked out for each chat, and then summed, or with `best` taken from the best chat.
#   calls   Tools by name. A `*` at either end stands for any text.
#   words   Keywords, in any case. No letter may touch an end of one that is a letter, apart from a plural s.
#           Within a metric matches never overlap, and the earlier keyword wins.
#             <word>   no letter, digit or underscore may touch that end
#             *word    something must come before it, as in vite.config.ts
#             {a,b}    either       _ between spaces   any white space       a ... b   later on the same line
#   needs   Signs that the chat must show, anywhere in it. Without calls or words, such a chat counts as 1.
#   fact    Something that the engine knows by itself.

signs:
  error: ["<{error,failed,failure,traceback,exception,permission denied,not found,eaddrinuse,already in use,timed out,blocked}>"]
  install: ["<{npm,pnpm,yarn,pip,uv}> ... <{install,add}>"]
  success: ["<{success,passed,built,compiled,done,verified,ok}>", "<exit_code{\",',}{ ,}{:,=}{ ,}0>"]
  port_clash: ["<{3000,5173,8000,8080,9119}> ... <{in use,already,taken,eaddrinuse}>", "<eaddrinuse>"]
  restart: ["{restart,reload,kill}{,ed,ing}", "pkill", "killall", "start"]
  tiny_fix: [one character, single character, typo]

metrics:
  total_tool_calls: {unit: tool calls, calls: ["*"]}
  max_tool_calls_in_session: {unit: tool calls, calls: ["*"], best: true}
  total_terminal_calls: {unit: terminal calls, calls: [terminal]}
  max_terminal_calls_in_session: {unit: terminal calls, calls: [terminal], best: true}
  total_web_calls: {unit: web searches and page reads, calls: [web_search, web_extract]}
  total_web_extract_calls: {unit: page reads, calls: [web_extract]}
  browser_calls: {unit: browser calls, calls: [browser, "browser_*"]}
  max_web_browser_calls_in_session: {unit: web and browser calls, calls: [web_search, web_extract, browser, "browser_*"], best: true}
  total_patch_calls: {unit: patches, calls: [patch, apply_patch]}
  total_file_reads_searches: {unit: file reads and searches, calls: [read_file, search_files]}
  max_file_tool_calls_in_session: {unit: file tool calls, calls: [read_file, write_file, patch, apply_patch, search_files], best: true}
  total_delegate_calls: {unit: delegations, calls: [delegate_task]}
  total_cron_calls: {unit: calls of cronjob, calls: [cronjob, "*_cronjob", "*_cronjobs"]}
  image_vision_calls: {unit: image and vision calls, calls: ["image_*", "vision_*", browser_vision, browser_get_images]}
  tts_calls: {unit: speech calls, calls: [tts, "tts_*", text_to_speech]}
  skill_manage_events: {unit: changes to skills, calls: [skill_manage]}
  memory_events: {unit: memory calls, calls: [memory, "memory_*", "mnemosyne*"]}
  memory_write_events: {unit: writes to memory, calls: [memory, mnemosyne_remember]}
  total_process_calls: {unit: background jobs and checks on them, calls: [process], words: ["background{ ,}={ ,}true"]}
  skill_events: {unit: uses and mentions of skills, calls: ["skill_*", "skills_*"], words: ["<skill{,ed,ful,set}"]}
  traceback_events: {unit: tracebacks and exceptions, words: [traceback, exception]}
  log_read_events: {unit: mentions of logs, words: ["{gateway,errors,agent}.log", /api/logs, "<logs>"]}
  permission_denied_events: {unit: refused permissions, words: [permission denied, eacces, operation not permitted]}
  env_var_error_events:
    unit: mentions of keys and variables
    words: ["missing ... env", api key, environment variable, not configured, unauthorized,
            "{o,}auth", "{authenticate,authenticated,authentication,authorize,authorized,authorization}"]
  yaml_error_events: {unit: mentions of YAML in chats with errors, words: [yaml, yml, colon, parse error], needs: [error]}
  docker_conflict_events:
    unit: clashes of container names
    words: ["docker ... {name,container} ... already", container name conflict, conflict. the container]
  frontend_activity_events: {unit: mentions of front-end work, words: [".{css,svg,tsx,jsx}", frontend, "tailwind{,css}", "react{,js}"]}
  css_activity_events:
    unit: mentions of styling
    words: [.css, "tailwind{,css}", "style{,d,sheet}", classname, "visual{,ly}"]
  git_events: {unit: git commands, words: ["<git _ {commit,push,merge,rebase,status,diff}"]}
  git_history_events:
    unit: "rebases, merges and other moves in git"
    words: ["<git _ {rebase,merge,fetch,pull,push,tag,checkout}", merge conflict, "conflict{ ,}(", rebase --continue]
  context_events:
    unit: mentions of context and tokens
    words: ["compress{,ed,es,ing,ion}", context window, "token{,izer}", "cache{,d}"]
  gateway_events: {unit: mentions of gateways and chat platforms, words: [gateway, discord, telegram, slack, api_server]}
  plugin_events: {unit: mentions of plugins, words: [plugin, dashboard-plugins, __hermes_plugin, manifest.json]}
  rollback_events: {unit: mentions of rollbacks and checkpoints, words: [rollback, checkpoint]}
  docs_activity_events: {unit: mentions of documentation, words: [docs, documentation, docusaurus, readme]}
  model_events:
    unit: mentions of models and providers
    words: [model, provider, openrouter, codex, gemini, claude, anthropic, openai, mistral, qwen, deepseek, llama, ollama, vllm, gguf]
  openrouter_events: {unit: mentions of OpenRouter, words: [openrouter]}
  codex_events: {unit: mentions of Codex, words: [codex]}
  claude_events: {unit: mentions of Claude, words: [claude, anthropic]}
  gemini_events: {unit: mentions of Gemini, words: [gemini, google ai, google model]}
  toolset_events: {unit: mentions of toolsets, words: [toolset, enabled_toolsets, "{browser,terminal,file,web} tool"]}
  config_events:
    unit: mentions of settings files
    words: ["config.{yaml,yml}", "*config.{js,ts,json,yaml,yml}", ".env>", "{manifest,settings,package}.json", pyproject.toml]
  test_events:
    unit: test runs and passes
    words: [pytest, unittest, vitest, playwright, "{npm,pnpm} test", node --check, py_compile, "{tests,test} passed", "<ok>"]
  screenshot_events: {unit: screenshots, words: [screenshot, playwright, vision_analyze, browser_vision, .png, image data]}
  cache_events: {unit: mentions of cache hits, words: [cache hit, prompt caching, cache_read]}
  port_conflict_events: {unit: chats with a port in use, needs: [port_clash]}
  install_error_events: {unit: chats with an install and an error, needs: [install, error]}
  install_success_events: {unit: chats with an install and a success, needs: [install, success]}
  restart_after_error_events: {unit: chats with an error and a restart, needs: [error, restart]}
  tiny_patch_after_errors_events: {unit: chats with five errors and a typo, needs: [tiny_fix], least_errors: 5}
  total_errors: {unit: messages with an error, fact: errors}
  max_messages_in_session: {unit: messages, fact: messages, best: true}
  max_distinct_tools_in_session: {unit: different tools, fact: tools, best: true}
  max_files_touched_in_session: {unit: different files, fact: files, best: true}
  session_count: {unit: chats, fact: chats}
  weekend_sessions: {unit: chats begun at the weekend, fact: weekend_chats}
  night_sessions: {unit: chats begun at night, fact: night_chats}
  local_model_chat_sessions: {unit: chats with a local model, fact: local_chats}
  distinct_model_count: {unit: different models, fact: models}
  distinct_provider_count: {unit: different makers of models, fact: vendors}

# Tiers are Copper, Silver, Gold, Diamond and Olympian. A badge with `all` has none, and needs each of its conditions.
badges:
  - id: let_him_cook
    name: Let Him Cook
    description: Step back, and let one chat run through a long string of tool calls.
    category: Agent Autonomy
    icon: flame
    tiers: [max_tool_calls_in_session, [200, 500, 1200, 3000, 8000]]
  - id: autonomous_avalanche
    name: Autonomous Avalanche
    description: One call after another, until they add up to a landslide.
    category: Agent Autonomy
    icon: avalanche
    tiers: [total_tool_calls, [1000, 3000, 8000, 20000, 50000]]
  - id: toolchain_maxxer
    name: Toolchain Maxxer
    description: Reach for nearly everything in the box before one chat is over.
    category: Agent Autonomy
    icon: nodes
    tiers: [max_distinct_tools_in_session, [18, 28, 45, 70, 100]]
  - id: full_send
    name: Full Send
    description: Terminal, files and the web, all flat out in the same chat.
    category: Agent Autonomy
    icon: rocket
    all: [[max_terminal_calls_in_session, 180], [max_file_tool_calls_in_session, 120], [max_web_browser_calls_in_session, 60]]
    in_one_chat: true
  - id: subagent_commander
    name: Subagent Commander
    description: Split the work, and hand the parts to subagents.
    category: Agent Autonomy
    icon: branch
    tiers: [total_delegate_calls, [5, 40, 100, 1000, 5000]]
  - id: background_process_enjoyer
    name: Background Process Enjoyer
    description: Leave things running, and check on them later.
    category: Agent Autonomy
    icon: daemon
    tiers: [total_process_calls, [300, 800, 2000, 6000, 15000]]
  - id: cron_necromancer
    name: Cron Necromancer
    description: Raise work from its rest, again and again, on a timer.
    category: Agent Autonomy
    icon: clock
    tiers: [total_cron_calls, [1000, 3000, 8000, 20000, 50000]]
  - id: red_text_connoisseur
    name: Red Text Connoisseur
    description: See so many errors that you can tell the vintage.
    category: Debugging Chaos
    icon: warning
    tiers: [total_errors, [1500, 4000, 10000, 25000, 75000]]
  - id: stack_trace_sommelier
    name: Stack Trace Sommelier
    description: Take in a traceback from its first frame to its finish.
    category: Debugging Chaos
    icon: wine
    tiers: [traceback_events, [300, 1000, 3000, 8000, 20000]]
  - id: actually_read_the_logs
    name: Actually Read The Logs
    description: The answer was in there all along, and you looked.
    category: Debugging Chaos
    icon: scroll
    tiers: [log_read_events, [1000, 3000, 8000, 20000, 50000]]
  - id: port_3000_taken
    name: Port 3000 Is Taken
    description: Something else got to that port first.
    category: Debugging Chaos
    icon: plug
    secret: true
    tiers: [port_conflict_events, [15, 40, 100, 300, 1000]]
  - id: permission_denied_any_percent
    name: "Permission Denied Any%"
    description: Find the locked doors at record pace.
    category: Debugging Chaos
    icon: lock
    secret: true
    tiers: [permission_denied_events, [25, 75, 200, 600, 1500]]
  - id: dependency_hell_tourist
    name: Dependency Hell Tourist
    description: Visit the place where installs fail, and come back with a few that did not.
    category: Debugging Chaos
    icon: package_skull
    all: [[install_error_events, 25], [install_success_events, 10]]
  - id: the_fix_was_restarting
    name: The Fix Was Restarting It
    description: After all that debugging, turning it off and on did it.
    category: Debugging Chaos
    icon: restart
    all: [[restart_after_error_events, 50], [total_errors, 4000]]
  - id: forgot_the_env_var
    name: Forgot The Env Var
    description: The code was fine. The key was never set.
    category: Debugging Chaos
    icon: key
    secret: true
    tiers: [env_var_error_events, [5000, 15000, 40000, 100000, 250000]]
  - id: yaml_colon_incident
    name: YAML Colon Incident
    description: Lose an afternoon to one mark of punctuation.
    category: Debugging Chaos
    icon: colon
    secret: true
    tiers: [yaml_error_events, [1000, 3000, 8000, 20000, 50000]]
  - id: docker_name_collision
    name: Docker Name Collision
    description: Yesterday's container still has that name.
    category: Debugging Chaos
    icon: container
    secret: true
    tiers: [docker_conflict_events, [75, 200, 600, 1500, 4000]]
  - id: supposed_to_be_quick
    name: This Was Supposed To Be Quick
    description: Open a chat for a moment, and still be in it hundreds of messages later.
    category: Vibe Coding
    icon: melting_clock
    tiers: [max_messages_in_session, [300, 600, 1200, 2500, 6000]]
  - id: one_more_small_change
    name: One More Small Change
    description: Keep one chat reading and editing long after it was nearly done.
    category: Vibe Coding
    icon: pencil
    tiers: [max_file_tool_calls_in_session, [150, 400, 1000, 3000, 8000]]
  - id: vibe_architect
    name: Vibe Architect
    description: Range over a whole project's files in one sitting.
    category: Vibe Coding
    icon: blueprint
    tiers: [max_files_touched_in_session, [300, 700, 1500, 4000, 10000]]
  - id: pixel_goblin
    name: Pixel Goblin
    description: Live among the components, the icons and the stylesheets.
    category: Vibe Coding
    icon: pixel
    tiers: [frontend_activity_events, [20000, 50000, 120000, 300000, 800000]]
  - id: ship_first_ask_later
    name: "Ship First, Ask Later"
    description: A marathon of a chat, and plenty of git to go with it.
    category: Vibe Coding
    icon: ship
    all: [[git_events, 50], [max_tool_calls_in_session, 500]]
  - id: css_exorcist
    name: CSS Exorcist
    description: Drive out whatever has taken hold of the layout.
    category: Vibe Coding
    icon: spark_cursor
    tiers: [css_activity_events, [10000, 30000, 80000, 200000, 500000]]
  - id: one_character_fix
    name: One Character Fix
    description: A long trail of errors, and a typo at the end of it.
    category: Vibe Coding
    icon: needle
    secret: true
    all: [[tiny_patch_after_errors_events, 5], [total_errors, 4000]]
  - id: skillsmith
    name: Skillsmith
    description: Make skills a part of everyday work.
    category: Hermes Native
    icon: hammer_scroll
    tiers: [skill_events, [5000, 15000, 40000, 100000, 250000]]
  - id: skill_issue_skill_created
    name: "Skill Issue? Skill Created."
    description: When the agent does not know how, write it down for next time.
    category: Hermes Native
    icon: anvil
    tiers: [skill_manage_events, [25, 75, 200, 600, 1500]]
  - id: memory_keeper
    name: Memory Keeper
    description: Have the agent turn to what it remembers.
    category: Hermes Native
    icon: crystal
    tiers: [memory_events, [100, 300, 1000, 3000, 8000]]
  - id: memory_palace
    name: Memory Palace
    description: Furnish the agent's memory, one note at a time.
    category: Hermes Native
    icon: palace
    tiers: [memory_write_events, [100, 300, 1000, 3000, 8000]]
  - id: context_dragon
    name: Context Dragon
    description: Sit on a hoard of tokens, and mind every one.
    category: Hermes Native
    icon: dragon
    tiers: [context_events, [5000, 15000, 40000, 100000, 250000]]
  - id: gateway_dweller
    name: Gateway Dweller
    description: Be at home where chat platforms meet the agent.
    category: Hermes Native
    icon: antenna
    tiers: [gateway_events, [5000, 15000, 40000, 100000, 250000]]
  - id: plugin_goblin
    name: Plugin Goblin
    description: There is always room for one more extension.
    category: Hermes Native
    icon: puzzle
    tiers: [plugin_events, [1000, 3000, 8000, 20000, 50000]]
  - id: rollback_wizard
    name: Rollback Wizard
    description: Put things back as if nothing had happened.
    category: Hermes Native
    icon: rewind
    secret: true
    tiers: [rollback_events, [500, 1500, 4000, 10000, 25000]]
  - id: rabbit_hole_certified
    name: Rabbit Hole Certified
    description: Follow one search to the next, a long way down.
    category: Research/Web
    icon: spiral
    tiers: [total_web_calls, [400, 1200, 3000, 8000, 20000]]
  - id: citation_goblin
    name: Citation Goblin
    description: Open the page itself, and not just its snippet.
    category: Research/Web
    icon: quote
    tiers: [total_web_extract_calls, [100, 300, 1000, 3000, 8000]]
  - id: docs_archaeologist
    name: Docs Archaeologist
    description: Dig through the manual for what it buried.
    category: Research/Web
    icon: compass
    tiers: [docs_activity_events, [5000, 15000, 40000, 100000, 250000]]
  - id: browser_possession
    name: Browser Possession
    description: Let the agent take the browser's controls.
    category: Research/Web
    icon: browser
    tiers: [browser_calls, [75, 200, 600, 1500, 4000]]
  - id: terminal_goblin
    name: Terminal Goblin
    description: Anything worth doing can be done from a prompt.
    category: Tool Mastery
    icon: terminal
    tiers: [total_terminal_calls, [750, 2000, 6000, 15000, 50000]]
  - id: patch_wizard
    name: Patch Wizard
    description: Change just the lines that need it.
    category: Tool Mastery
    icon: wand
    tiers: [total_patch_calls, [250, 750, 2000, 6000, 15000]]
  - id: file_archaeologist
    name: File Archaeologist
    description: Read and search your way through the layers of a codebase.
    category: Tool Mastery
    icon: folder
    tiers: [total_file_reads_searches, [750, 2000, 6000, 15000, 50000]]
  - id: image_whisperer
    name: Image Whisperer
    description: Have the agent look at pictures, or make them.
    category: Tool Mastery
    icon: eye
    tiers: [image_vision_calls, [100, 300, 1000, 3000, 8000]]
  - id: voice_of_the_machine
    name: Voice Of The Machine
    description: Have the agent say it aloud.
    category: Tool Mastery
    icon: wave
    tiers: [tts_calls, [10, 30, 100, 300, 800]]
  - id: model_hopper
    name: Model Hopper
    description: Never stop talking about which model to try next.
    category: Model Lore
    icon: swap
    tiers: [model_events, [10000, 30000, 80000, 200000, 500000]]
  - id: openrouter_enjoyer
    name: OpenRouter Enjoyer
    description: One address, and every model behind it.
    category: Model Lore
    icon: router
    tiers: [openrouter_events, [250, 750, 2000, 6000, 15000]]
  - id: codex_conjurer
    name: Codex Conjurer
    description: Call on Codex by name.
    category: Model Lore
    icon: codex
    tiers: [codex_events, [500, 1500, 4000, 10000, 25000]]
  - id: multi_model_mage
    name: Multi-Model Mage
    description: Keep a whole stable of models in work.
    category: Model Lore
    icon: prism
    tiers: [distinct_model_count, [10, 20, 40, 80, 160]]
  - id: five_model_flight
    name: Five-Model Flight
    description: Taste a row of models side by side.
    category: Model Lore
    icon: prism
    tiers: [distinct_model_count, [5, 10, 20, 40, 80]]
  - id: provider_polyglot
    name: Provider Polyglot
    description: Get along with more than one maker of models.
    category: Model Lore
    icon: swap
    tiers: [distinct_provider_count, [2, 3, 5, 8, 12]]
  - id: model_sommelier
    name: Model Sommelier
    description: Have opinions on which model goes with which task.
    category: Model Lore
    icon: wine
    tiers: [model_events, [250, 750, 2000, 6000, 15000]]
  - id: claude_confidant
    name: Claude Confidant
    description: Claude keeps coming up in conversation.
    category: Model Lore
    icon: quote
    tiers: [claude_events, [50, 150, 500, 1500, 4000]]
  - id: gemini_cartographer
    name: Gemini Cartographer
    description: Chart what Google's models can do.
    category: Model Lore
    icon: compass
    tiers: [gemini_events, [50, 150, 500, 1500, 4000]]
  - id: open_weights_pilgrim
    name: Open Weights Pilgrim
    description: Hold a chat with a model that runs on your own machines.
    category: Model Lore
    icon: terminal
    tiers: [local_model_chat_sessions, [1, 3, 10, 30, 100]]
  - id: toolset_cartographer
    name: Toolset Cartographer
    description: Know which tools are on, and where each one lives.
    category: Hermes Native
    icon: compass
    tiers: [toolset_events, [20, 60, 200, 600, 1500]]
  - id: config_surgeon
    name: Config Surgeon
    description: Operate on settings files with a steady hand.
    category: Hermes Native
    icon: key
    tiers: [config_events, [100, 300, 1000, 3000, 10000]]
  - id: rebase_acrobat
    name: Rebase Acrobat
    description: Bend git's history, and land on your feet.
    category: Vibe Coding
    icon: branch
    tiers: [git_history_events, [10, 30, 100, 300, 800]]
  - id: test_suite_tamer
    name: Test Suite Tamer
    description: Get the tests to do as they are told.
    category: Tool Mastery
    icon: daemon
    tiers: [test_events, [100, 300, 800, 2400, 6000]]
  - id: screenshot_hunter
    name: Screenshot Hunter
    description: Trust nothing until you have seen it on screen.
    category: Tool Mastery
    icon: eye
    tiers: [screenshot_events, [50, 150, 500, 1500, 5000]]
  - id: marathon_operator
    name: Marathon Operator
    description: Come back for another chat, and another.
    category: Lifestyle
    icon: marathon
    tiers: [session_count, [75, 200, 500, 1500, 5000]]
  - id: weekend_warrior
    name: Weekend Warrior
    description: Start chats on Saturdays and Sundays.
    category: Lifestyle
    icon: calendar
    tiers: [weekend_sessions, [25, 75, 200, 600, 1500]]
  - id: night_shift_operator
    name: Night Shift Operator
    description: Start chats between eleven at night and six in the morning.
    category: Lifestyle
    icon: moon
    tiers: [night_sessions, [25, 75, 200, 600, 1500]]
  - id: cache_hit_appreciator
    name: Cache Hit Appreciator
    description: Notice the tokens that you did not have to pay for twice.
    category: Lifestyle
    icon: cache
    secret: true
    tiers: [cache_events, [100, 300, 1000, 3000, 8000]]
