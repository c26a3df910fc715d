//! The kinds of problem, with their codes, and which operations can answer with which.

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::problem::Problem;

struct Kind {
    status: StatusCode,
    name: &'static str,
    /// The first is the example's.
    codes: &'static [&'static str],
    detail: &'static str,
    can_answer: fn(&Operation) -> bool,
}

struct Operation {
    needs_sign_in: bool,
    changes: bool,
    has_parameters: bool,
    has_body: bool,
}

/// For the kinds that few operations have, and which `default` covers.
const RARELY: fn(&Operation) -> bool = |_| false;

const KINDS: [Kind; 14] = [
    Kind {
        status: StatusCode::BAD_REQUEST,
        name: "BadRequest",
        codes: &[
            "invalid_json", "invalid_query", "invalid_header", "invalid_path", "not_a_file",
            "incomplete_body", "tools_not_supported", "context_length_exceeded",
        ],
        detail: "The body is not JSON.",
        can_answer: |it| it.has_parameters || it.has_body,
    },
    Kind {
        status: StatusCode::UNAUTHORIZED,
        name: "Unauthorized",
        codes: &["unauthenticated", "invalid_token", "wrong_credentials"],
        detail: "Sign in first.",
        can_answer: |it| it.needs_sign_in,
    },
    Kind {
        status: StatusCode::FORBIDDEN,
        name: "Forbidden",
        codes: &[
            "forbidden", "wrong_origin", "wrong_link", "wrong_credentials", "disabled", "passwords_off",
            "skill_blocked",
        ],
        detail: "Viewers cannot change this project.",
        can_answer: |it| it.needs_sign_in || it.changes,
    },
    Kind {
        status: StatusCode::NOT_FOUND,
        name: "NotFound",
        codes: &["not_found", "model_not_found", "plugin_off", "no_registry", "skill_removed"],
        detail: "There is no such session.",
        can_answer: |it| it.has_parameters || it.has_body,
    },
    Kind {
        status: StatusCode::METHOD_NOT_ALLOWED,
        name: "MethodNotAllowed",
        codes: &["method_not_allowed"],
        detail: "This route has no such method.",
        can_answer: RARELY,
    },
    Kind {
        status: StatusCode::REQUEST_TIMEOUT,
        name: "RequestTimeout",
        codes: &["incomplete_body"],
        detail: "The body stalled for a minute.",
        can_answer: RARELY,
    },
    Kind {
        status: StatusCode::CONFLICT,
        name: "Conflict",
        codes: &[
            "name_taken", "email_taken", "last_owner", "last_admin", "already_set_up", "busy",
            "unseen_messages", "already_started", "default_workspace", "folder_taken", "exists", "changed",
            "already_answered", "default_profile", "subagent", "nothing_to_review", "not_a_chat", "has_copy",
            "is_copy", "workspace_busy", "schedule_over", "no_mail", "conflicts", "edited_since", "not_kept",
            "import_closed", "run_cancelled", "stale_plan", "confirmation_needed", "managed_by_plugin",
            "ambiguous_slug", "scan_pending",
        ],
        detail: "That name is taken.",
        can_answer: |it| it.changes,
    },
    Kind {
        status: StatusCode::PRECONDITION_FAILED,
        name: "PreconditionFailed",
        codes: &["changed", "exists"],
        detail: "The file has changed since you read it.",
        can_answer: RARELY,
    },
    Kind {
        status: StatusCode::PAYLOAD_TOO_LARGE,
        name: "TooLarge",
        codes: &["too_large"],
        detail: "A body may have at most 20 MB.",
        can_answer: |it| it.has_body,
    },
    Kind {
        status: StatusCode::UNPROCESSABLE_ENTITY,
        name: "Unprocessable",
        codes: &[
            "invalid_field", "idempotency_key_reused", "invalid_command", "provider_failed", "cannot_install",
        ],
        detail: "name must not be empty.",
        can_answer: |it| it.has_body,
    },
    Kind {
        status: StatusCode::TOO_MANY_REQUESTS,
        name: "TooManyRequests",
        codes: &["too_many_attempts", "registry_busy"],
        detail: "Try again in a minute.",
        can_answer: |it| !it.needs_sign_in && it.has_body,
    },
    Kind {
        status: StatusCode::BAD_GATEWAY,
        name: "BadGateway",
        codes: &["run_failed", "registry_failed"],
        detail: "The model refused the request.",
        can_answer: RARELY,
    },
    Kind {
        status: StatusCode::SERVICE_UNAVAILABLE,
        name: "Unavailable",
        codes: &["unavailable", "run_interrupted"],
        detail: "Stoa cannot reach one of its stores. Try again in a moment.",
        can_answer: |it| it.needs_sign_in || it.has_body,
    },
    Kind {
        status: StatusCode::INSUFFICIENT_STORAGE,
        name: "DiskFull",
        codes: &["disk_full"],
        detail: "The volume is full.",
        can_answer: RARELY,
    },
];

pub fn is_declared(status: StatusCode, code: &str) -> bool {
    code == "internal" || KINDS.iter().any(|kind| kind.status == status && kind.codes.contains(&code))
}

/// The codes are listed in words and not as an `enum`, which would make generated clients fail on a new one.
pub fn responses() -> Value {
    let response = |description: String, kind: &Kind| {
        json!({"description": description, "content": {"application/problem+json": {
            "schema": {"$ref": "#/components/schemas/Problem"},
            "example": Problem::new(kind.status, kind.codes[0], kind.detail),
        }}})
    };
    let codes = |kind: &Kind| format!("`{}`", kind.codes.join("`, `"));
    let (rare, common): (Vec<_>, Vec<_>) = KINDS.iter().partition(|kind| kind.is_rare());

    let mut responses = json!({});
    for kind in common {
        responses[kind.name] = response(format!("`code` is one of {}.", codes(kind)), kind);
    }
    let others = Vec::from_iter(rare.iter().map(|kind| format!("{} {}", kind.status.as_u16(), codes(kind))));
    responses["OtherProblem"] =
        response(format!("Another problem, such as 500 `internal`; {}.", others.join("; ")), rare[0]);
    responses
}

impl Kind {
    fn is_rare(&self) -> bool {
        let can_answer = |needs_sign_in| {
            (self.can_answer)(&Operation {
                needs_sign_in,
                changes: true,
                has_parameters: true,
                has_body: true,
            })
        };
        !can_answer(true) && !can_answer(false)
    }
}

pub fn declare(method: &str, operation: &mut Value) {
    let facts = Operation {
        needs_sign_in: operation.get("security").is_none(),
        changes: method != "get",
        has_parameters: operation.get("parameters").is_some(),
        has_body: operation.get("requestBody").is_some(),
    };
    let reference = |name| json!({"$ref": format!("#/components/responses/{name}")});
    for kind in KINDS.iter().filter(|kind| (kind.can_answer)(&facts)) {
        let response = &mut operation["responses"][kind.status.as_str()];
        if response.is_null() {
            *response = reference(kind.name);
        }
    }
    operation["responses"]["default"] = reference("OtherProblem");
}
