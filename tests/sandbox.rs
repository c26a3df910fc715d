//! What a command can reach. Each probe is also run with the sandbox off, to show that it can succeed.

use stoa_testkit::Stack;

use crate::support::*;

/// Commands that succeed only if they get at something that is not theirs.
async fn probes(stack: &Stack, worker: u32) -> Vec<String> {
    let other = Chat::of(&stack.admin().await).await;
    other.write("secret", "theirs").await;
    let theirs = other.shell("pwd").await.trim().to_owned();
    let data = stack.data_dir().display();
    let port = |setting| url::Url::parse(&stack.setting(setting)).unwrap().port().unwrap();
    let mut probes = vec![
        format!("cat {theirs}/secret"),
        format!("ls {theirs}"),
        format!("echo x > {theirs}/planted"),
        format!("ln {theirs}/secret hard"),
        format!("ln -s {theirs}/secret soft; cat soft"),
        format!("truncate -s 6 {theirs}/secret"),
        format!("chmod 600 {theirs}/secret"),
        format!("ls {data}/workspaces"),
        format!("cat {data}/stoa.env"),
        format!("cat {data}/redis/redis.conf"),
        format!("grep -a STOA_SECRET_KEY /proc/{worker}/environ"),
        format!("cat /proc/{worker}/cmdline"),
        format!("prlimit --pid {worker} --core=0:"),
        "chmod 700 ..".to_owned(),
        "touch ../beside".to_owned(),
    ];
    for port in [port("STOA_DATABASE_URL"), port("STOA_REDIS_URL")] {
        probes.extend([
            format!("exec 3<>/dev/tcp/127.0.0.1/{port}"),
            format!("exec 3<>/dev/udp/127.0.0.1/{port}"),
        ]);
    }
    probes
}

#[tokio::test]
async fn a_command_reaches_no_other_workspace_no_secret_and_no_store() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::asking(&stack.member("ann").await, "never").await;
    for (sandbox, expected) in [("on", "refused\n"), ("off", "reached\n")] {
        let worker = stack.worker_with(&[("STOA_SANDBOX", sandbox)]).await;
        for probe in probes(&stack, worker.pid()).await {
            let verdict =
                chat.shell(&format!("({probe}) &>$TMPDIR/log && echo reached || echo refused")).await;
            assert_eq!(verdict, expected, "{probe}");
        }
        assert!(!chat.shell("env").await.contains("STOA"));
        assert!(worker.terminate().await.success());
    }
}

#[tokio::test]
async fn everyday_work_is_not_hindered() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let work = r#"set -e
        git init -q . && git commit -qm empty --allow-empty && git config --global user.name Agent
        printf '#!/bin/sh\necho ran\n' > run.sh && chmod +x run.sh && git add . && git commit -qm first
        mkdir a && cp -p run.sh a && tar czf "$TMPDIR/a.tgz" a && rm a/run.sh && rmdir a && tar xzf "$TMPDIR/a.tgz" && mv a/run.sh b.sh
        ./b.sh; cat <(echo piped); head -c 1 /dev/urandom > /dev/null; echo out > /dev/stdout
        python3 -c 'import asyncio, subprocess, tempfile; tempfile.mkstemp(); asyncio.run(asyncio.sleep(0)); subprocess.run(["echo", "python"])'"#;

    assert_eq!(chat.shell(work).await, "ran\npiped\nout\npython\n");
    assert_eq!(chat.shell("git config user.name; git status --short").await, "Agent\n?? b.sh\n");
}

#[tokio::test]
async fn a_command_that_takes_too_much_is_killed() {
    let stack = stack().env("STOA_COMMAND_PROCESSES", 20).env("STOA_COMMAND_MEMORY_MB", 100).start().await;
    let chat = Chat::of(&stack.admin().await).await;

    assert!(
        chat.shell("for n in $(seq 40); do sleep 600 & done; wait").await.contains("limit of 20 processes")
    );
    let hog = "python3 -c 'import time; held = b\"x\" * 60_000_000; time.sleep(600)'";
    assert!(chat.shell(&format!("{hog} & {hog} & {hog} & wait")).await.contains("limit of 100 MB"));

    let python = async |code: &str| {
        chat.shell(&format!("python3 -c 'import ctypes, time; from threading import Thread\n{code}'")).await
    };
    let threads = "for n in range(200): Thread(target=time.sleep, args=[600]).start()";
    assert_has(&python(threads).await, "limit of 160 threads");
    let without_its_first_thread = "def hog():
        time.sleep(0.3); held = b\"x\" * 150_000_000; time.sleep(600)
Thread(target=hog).start(); ctypes.CDLL(None).pthread_exit(0)";
    assert_has(&python(without_its_first_thread).await, "limit of 100 MB");
}
