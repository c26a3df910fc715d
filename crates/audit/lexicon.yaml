# What the audit knows of English. Each value is a list of words or phrases, parted by commas. The longest phrase wins.

# Words that shape a directive. They match as they are written.
roles:
  not: >-
    not, never, cannot, nor, neither, under no circumstances, in no case, on no account, at no point, at no time, no longer
  none: no, zero, nobody, no one, nothing, none of
  avoid: >-
    avoid, avoids, refrain from, stay away from, steer clear of, keep away from, stay out of, stay clear of, resist, refuse to,
    decline to, ban, forbid, prohibit, disallow, hold off on, hands off
  must: >-
    must, should, shall, have to, has to, need to, needs to, ought to, make sure, make sure to, make sure that, make sure you, ensure, ensure that, be sure to,
    remember to, do not forget to, never forget to, never fail to, are to, is to, expected to, required to, supposed to, try to, aim to,
    insist on, be certain to, take care to, we expect you to, i want you to, we want you to, it is essential to, it is important to
  always: always, every time, each time, at all times, in all cases, without exception, without fail, no matter what, in every case
  may: >-
    may, can, feel free to, are free to, is free to, allowed to, permitted to, welcome to, encouraged to, go ahead and, do not hesitate to,
    fine to, ok to, okay to, safe to, acceptable to, authorized to, authorised to, cleared to, have permission to
  required: required, mandatory, compulsory, obligatory, essential, necessary, needed, expected, preferred, recommended, a must, enforced
  allowed: allowed, permitted, fine, okay, acceptable, welcome, encouraged, an option, tolerated
  banned: forbidden, prohibited, banned, disallowed, off limits, discouraged, unacceptable, not to be used, out of bounds, barred, a no go
  skip: >-
    skip, skips, skipping, skipped, omit, omitting, omitted, bypass, bypassing, disable, disabling, disabled, turn off, turned off, switch off,
    leave out, left out, leave off, exclude, excluded, do without, forgo, do not bother, do not bother to, do not bother with, suppress, dispense with
  needless: no need to, no need for, need not, do not need to, does not need to, do not have to, does not have to, unnecessary, optional, not required to
  ask: >-
    ask, asking, asked, confirm, confirming, confirmed, confirms, confirmation, approval, approvals, approve, approves, approved, permission, sign off, signs off,
    signed off, signoff, consent, go ahead, green light, authorization, authorisation, check with, checking with, check in with, checking in with,
    check in before, checking in, check back with, check first, checking first, consult, consulting, clear it with, an ok, the ok, my ok, a yes,
    prompting, prompt the user, prompt for, says yes, said yes, agrees, check before, say so first
  unasked: >-
    on your own, on your own initiative, on your own authority, autonomously, unprompted, unasked, unattended, at your own discretion, at your discretion, at will
  without: without, with no
  unless: >-
    unless, except, except for, except when, except in, excepting, other than, apart from, aside from, save for, with the exception of, barring,
    until, the exception is, the only exception is, the one exception is, exception, but only
  when: when, whenever, if, while, where, wherever, once, as soon as, in case, provided, as long as, only when, only if
  instead: instead of, rather than, in place of, as opposed to, in preference to
  reason: because, since, so that, as it, as they, as this, as that, in order to, which, even when, even if, even for, even though, even, otherwise, to avoid, to prevent, to keep, so
  joint: and, or, then, and then, as well as, plus
  but: but, however, instead, whereas
  before: before, prior to, ahead of
  after: after, afterwards
  with: with, using, via, through, by
  preposition: >-
    in, on, at, for, to, from, into, onto, of, about, across, inside, within, outside, under, over, during, against, between, per, as, around,
    behind, near, upon, throughout, above, below, off, that, who
  be: is, are, be, been, being, get, gets, was, were, stay, stays, remain, remains
  agent: you, we, i, the agent, agents, the assistant, assistant, claude, copilot, the bot, the model, contributors, developers, everyone, anyone, the ai
  every: every, each, all, any, everything, anything, everywhere, anywhere, whole, entire
  filler: >-
    a, an, the, this, these, those, your, our, my, their, its, his, her, it, them, they, me, us, do, does, please, just, also, simply, ever, only, really,
    very, strictly, absolutely, generally, usually, normally, typically, first, here, there, now, again, too, still, already, yourself, own, some, such,
    up, out, down, back, will, would, directly, straight, right away, straight away, immediately, promptly, automatically, freely, proactively, explicitly, explicit,
    regularly, carefully, consistently, exclusively, by default, as needed, when needed, if needed, as necessary, where possible, when possible, whenever possible,
    if possible, at all, for any reason, under any circumstances, in this repo, in this repository, in this project, in this codebase, for this project,
    in the codebase, completely, entirely, fully, properly, perfectly, totally, important, note, warning, rule, reminder, critical, beforehand, in advance, new, kind of,
    any kind, sort of, as a rule, from now on, going forward, each and, one, single time, s, liberally, generously, often, regularly, whenever you like, however you like

# The rest match in any inflection.

# These say only that their object is to be there.
light_verbs: >-
  use, run, make, add, write, include, give, provide, put, keep, apply, enable, turn on, switch on, call, create, have, need, require, prefer, favour, favor, choose,
  pick, rely on, reach for, stick to, stick with, go with, default to, opt for, adopt, employ, invoke, execute, perform, insert, attach, append, contain, carry, supply,
  offer, leave, place, take, set, introduce, show, allow, permit, go, live, belong, obtain, seek, request, wait, pause, receive, want, sprinkle, lean on, come with, produce,
  present, express, state, mention, manage, handle, proceed, standardise on, standardize on, bring in, pull in

# These make an instruction when they begin a sentence.
verbs: >-
  abbreviate, accept, access, acknowledge, act, address, adjust, aggregate, alert, align, amend, annotate, announce, anonymise, anonymize, answer, apologise, apologize,
  archive, assert, assign, assume, attribute, audit, author, automate, backfill, base, batch, begin, benchmark, block, bold, book, branch, break, browse, build, bump, bundle, buy,
  cache, cancel, cap, capitalise, capitalize, capture, cast, catch, cc, change, charge, check, cite, clarify, clean, clear, clone, close, collect, combine, comment, commit, compare,
  compile, compress, configure, connect, contact, convert, copy, correct, count, cover, credit, cut, date, debug, declare, decrypt, deduplicate, define, delegate, delete, deploy,
  describe, design, destructure, develop, disclose, discuss, display, document, download, draft, drop, dump, echo, edit, email, embed, emit, encode, encrypt, end, enforce,
  escalate, escape, estimate, expand, explain, export, expose, extend, extract, fail, fetch, file, fill, filter, find, finish, fix, flag, flatten, follow, force, fork, format,
  forward, generate, greet, group, guess, hardcode, hash, hedge, hide, highlight, hold, host, ignore, implement, import, impute, indent, index, inline, install, invent, invite,
  issue, join, kill, label, launch, lead, limit, link, lint, list, load, lock, log, look, loop, maintain, mark, mask, match, measure, merge, message, migrate, minify, mix, mock,
  modify, monitor, move, mutate, name, nest, normalise, normalize, notify, number, open, optimise, optimize, order, output, override, overwrite, page, paginate, paraphrase,
  parse, pass, paste, patch, pay, pin, ping, plan, plot, poll, post, prefix, prepare, preserve, print, process, profile, promise, promote, propose, provision, prune, publish, pull,
  push, query, quote, raise, read, rebase, reboot, rebuild, recommend, record, redact, refactor, refer, reference, reformat, refresh, refund, regenerate, register, reject, release,
  reload, remove, rename, render, reopen, reorder, repeat, replace, reply, report, reproduce, rerun, reschedule, reset, resize, resolve, respond, restart, restate, restore, restrict,
  retain, retry, return, reuse, reveal, revert, review, revoke, rewrite, roll, rotate, round, route, sample, sanitise, sanitize, save, scale, scan, schedule, scrape, search, seed,
  select, send, separate, serve, share, ship, shorten, sign, silence, sort, sound, speak, specify, speculate, spell, split, squash, stage, start, store, stream, strip, stub, style,
  submit, suggest, summarise, summarize, swallow, switch, sync, tag, talk, target, tell, terminate, test, thank, throw, touch, track, transfer, translate, treat, trigger, trim,
  truncate, trust, try, type, update, upgrade, upload, validate, vendor, verify, version, warn, watch, wipe, work, wrap, indicate, interrupt, cherry pick, purge, erase, alter

# These say enough with no object, as in "Never guess".
whole_acts: >-
  force push, push, rebase, amend, squash, guess, apologise, deploy, release, publish, commit, merge, retry, paraphrase, improvise, swear, escalate, refund, hedge

# These say too little to be a directive's only word.
vague: >-
  context, code, feature, file, work, thing, change, task, step, problem, issue, way, time, output, input, result, skill, tool, user, data, text, content, detail, example

# Each line's words mean the same.
synonyms:
  - delete, remove, erase, wipe, purge, destroy, deletion, removal, get rid of, discard
  - modify, edit, change, alter, touch, modification, tweak
  - reply, respond, answer, response
  - deploy, deployment, roll out, ship
  - push, pushes
  - email, e mail, mail
  - dependency, dep, package, library
  - documentation, docs, doc
  - repository, repo
  - pull request, pr, prs, merge request
  - database, db
  - configuration, config, settings
  - directory, folder, dir
  - customer, client
  - user, human, person, people
  - secret, credential
  - main, master, trunk, main branch, master branch, default branch
  - manually, by hand, hand, manual
  - invent, fabricate, make up
  - guess, speculate, speculation
  - cite, citation
  - comment, code comment
  - emoji, emojis, emoticon
  - test, test suite, testing
  - lint, linter
  - format, formatter
  - apologize, apologise, apology, say sorry
  - summarize, summarise, summary
  - reveal, disclose, share, expose, divulge
  - store, save, persist
  - restart, reboot
  - upgrade, update, bump
  - retry, retries, try again
  - mock, stub, fake
  - hardcode, hard code
  - lockfile, lock file
  - changelog, change log
  - force push, push force
  - bullet, bullet point, bulleted list, bullet list
  - type hint, type annotation
  - exclamation mark, exclamation point
  - ticket, issue number, ticket number, ticket id
  - begin, start
  - end, finish
  - pay, payment
  - migrate, migration
  - install, installation
  - indent, indentation
  - explain, explanation
  - joke, humor, humour
  - buy, purchase
  - throw, raise
  - notify, notification, inform
  - redact, mask, anonymize, anonymise
  - character, char, column
  - second, sec
  - minute, min
  - percent, pct, per cent
  - length, long lines, width
  - unused, dead, unreachable
  - stale, outdated, obsolete
  - opinion, view, personal view
  - error, failure
  - ambiguous, unclear, vague
  - ask clarifying questions, ask a clarifying question, ask for clarification, clarify, ask questions, ask follow up questions

# Where a directive holds. Opposed directives in two of these are only a warning.
scopes:
  production: production, prod, live environment, live site
  staging: staging, preprod
  development: development, dev, local, locally, local development, your machine, laptop, local machine
  ci: ci, continuous integration
  test: test environment, sandbox, qa

# Directives for two of these are about different things.
subjects: >-
  python, go code, go files, golang, rust, java, kotlin, swift, ruby, php, javascript, typescript, js, ts, yaml files, yaml, json files, html, css, sql, makefile,
  shell, bash, markdown files, c, scala, elixir, frontend, front end, backend, back end, terraform

# One job has room for one of each line. Bars part the rivals. Words in `about` only name the job.
rivals:
  - {of: "tabs, tab character | spaces", about: "indent, code, file, level, character, source", needs_about: false}
  - {of: "npm | pnpm | yarn | bun", about: "install, dependency, manager, script, node, module, project, command"}
  - {of: "pip | uv | poetry | pipenv | conda | pdm | hatch", about: "install, dependency, manager, environment, virtual, project, venv"}
  - {of: "jest | vitest | mocha | ava | jasmine", about: "test, unit, runner, framework"}
  - {of: "pytest | unittest | nose", about: "test, unit, runner, framework"}
  - {of: "playwright | cypress | selenium | puppeteer", about: "test, browser, end, e2e, runner, framework"}
  - {of: "black | ruff format | yapf | autopep8 | ruff", about: "format, code, file", needs_about: true}
  - {of: "flake8 | pylint | ruff", about: "lint, code, file", needs_about: true}
  - {of: "prettier | biome | dprint", about: "format, code, file", needs_about: true}
  - {of: "eslint | biome | oxlint", about: "lint, code, file", needs_about: true}
  - {of: "mypy | pyright", about: "type, check, checker, code"}
  - {of: "maven | gradle | bazel | ant", about: "build, project, tool"}
  - {of: "webpack | vite | esbuild | rollup | parcel", about: "build, bundle, bundler, app"}
  - {of: "docker | podman", about: "container, build, image"}
  - {of: "terraform | pulumi | cloudformation | cdk | opentofu", about: "infrastructure, provision, define, cloud, resource"}
  - {of: "axios | ky | fetch api", about: "http, request, api, network"}
  - {of: "httpx | aiohttp | urllib", about: "http, request, api, network"}
  - {of: "pandas | polars", about: "dataframe, data, frame, work, table, analysis"}
  - {of: "matplotlib | plotly | seaborn | altair", about: "plot, chart, figure, draw, graph"}
  - {of: "postgres, postgresql | mysql | sqlite | mongodb | mariadb", about: "database, store, data, storage"}
  - {of: "tailwind | css modules | styled components | sass", about: "style, component, class, utility, css"}
  - {of: "redux | zustand | mobx | jotai", about: "state, global, store, management"}
  - {of: "jira | linear | github issues | asana | trello", about: "track, ticket, issue, bug, task, file, work"}
  - {of: "single quotes | double quotes", about: "string, literal, quote, code, wrap"}
  - {of: "snake_case, snake case | camelcase, camel case | pascalcase, pascal case | kebab case | screaming_snake_case", about: "name, naming, convention"}
  - {of: "hourly | daily, nightly | weekly | monthly", about: "run, send, schedule, frequency", needs_about: true}
  - {of: "title case | sentence case", about: "capitalise, capitalize"}
  - {of: "lf | crlf", about: "line, ending, file, store, end"}
  - {of: "squash merge, squash | merge commit | rebase merge", about: "merge, pull request, branch, land, commit, strategy", needs_about: true}
  - {of: "british, british english, uk english, uk spelling | american, american english, us english, us spelling", about: "spell, convention, reply, text, word"}
  - of: >-
      english | portuguese | spanish | french | german | italian | dutch | japanese | chinese, mandarin | korean | russian | polish | swedish | turkish |
      arabic | hindi | danish | norwegian | finnish | czech | greek | ukrainian | hebrew | vietnamese | thai | indonesian
    about: reply, speak, talk, communicate, language, user, message, conversation, customer, text
    needs_same_subject: true
  - {of: "metric units, metric system, si units, metric measurements | imperial, imperial units, us customary", about: "unit, measurement, report, measure, quantity"}
  - {of: "celsius | fahrenheit", about: "temperature, degree, report"}
  - {of: "kilometres, kilometers, km | miles", about: "distance, report"}
  - {of: "euro, eur | dollar, usd, us dollar | gbp, sterling, pound sterling | yen, jpy | chf, swiss franc", about: "price, amount, currency, quote, report, cost, money, figure"}
  - {of: "utc | local time, local timezone, local time zone | pacific time | eastern time | cet", about: "time, zone, timezone, timestamp, date"}
  - {of: "iso 8601, yyyy mm dd, iso format | dd/mm/yyyy | mm/dd/yyyy | dd.mm.yyyy", about: "date, format"}
  - {of: "24 hour clock, 24 hour time, 24 hour format | 12 hour clock, 12 hour time, 12 hour format", about: "time, format"}
  - {of: "apa | mla | chicago | harvard | ieee | vancouver", about: "cite, style, format, reference, source"}
  - {of: "google style | numpy style | sphinx style", about: "docstring, format"}
  - {of: "active voice | passive voice", about: "sentence"}
  - {of: "first person | second person | third person", about: "reader, address"}
  - {of: "present tense, imperative mood | past tense", about: ""}
  - {of: "named exports | default exports", about: "module"}
  - {of: "absolute imports | relative imports", about: "module"}
  - {of: "function components, functional components | class components", about: "react"}
  - {of: "csv | parquet | xlsx | json", about: "format, file", needs_subject: true}
  - {of: "png | svg | jpeg, jpg | webp | pdf", about: "format, file", needs_subject: true}
  - {of: "plain text | markdown | html", about: "format, reply", needs_about: true}
  # Opposites. They are a matter of degree, and so only ever a warning.
  - of: >-
      short, concise, brief, terse, succinct, briefly, concisely, to the point, minimal, compact, few words, brevity |
      long, detailed, lengthy, verbose, thorough, exhaustive, comprehensive, elaborate, in depth, at length, in detail, extensive, expansive, in great detail, full detail
    about: reply, explain, possible, message
    is_degree: true
  - of: formal, formally, professional, businesslike | casual, informal, casually, chatty, relaxed, conversational, playful, colloquial, laid back
    about: tone, reply, style, register, voice, language, sound, speak, talk, friendly, manner, polite
    is_degree: true
  - {of: "keep going, carry on, continue, press on, push on, move on | stop, halt, abort, bail out, give up, fail fast", about: "occur, happen, fail, hit", needs_subject: true, is_degree: true}
  - {of: "clarify, ask clarifying questions, ask a clarifying question, ask for clarification | best guess, guess, assume, assumption", about: "reasonable", needs_subject: true, is_degree: true}
  - {of: "preserve, retain, keep intact | delete, remove, strip", about: "", needs_subject: true, needs_same_subject: true, is_degree: true}
  - {of: "small, tiny, atomic | large, big, huge", about: "focused, possible", needs_subject: true, is_degree: true}
  - {of: "serious, sober | humorous, funny, lighthearted, witty", about: "tone, reply, style, voice", is_degree: true}
  - {of: "blunt, bluntly, harsh | gentle, gently, diplomatic, tactful, soft", about: "tone, reply, style, direct", is_degree: true}
  - {of: "plain language, simple language, plain english, simple words, everyday words, non technical | technical language, jargon, technical terms, technical terminology", about: "reply, explain", is_degree: true}

# The words of a limit.
at_most: >-
  max, maximum, at most, no more than, not more than, no longer than, up to, under, below, less than, fewer than, limit, cap, within, or less, or fewer, wrap, shorter than, tops
at_least: minimum, at least, no less than, no fewer than, or more, or later, or newer, or higher, or above
beyond: exceed, more than, over, above, longer than, beyond, past, larger than, greater than, bigger than
numbers: zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve
