//! Every route. Those that are registered with `routes!` are in the spec too.

use std::convert::Infallible;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{from_fn, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tower::{Service, ServiceBuilder};
use tower_http::catch_panic::CatchPanicLayer;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::commands::listing;
use crate::notifications::{mail, targets};
use crate::problem::Problem;
use crate::schedules::{firings, preview};
use crate::sessions::{export, fork, import};
use crate::skills::installs;
use crate::tasks::{board, review};
use crate::users::{invitations, links, resets};
use crate::workspaces::{archive, files};
use crate::{
    App, achievements, activity, api_keys, approvals, attachments, audits, auth, budgets, changes, commands,
    comments, events, goals, health, imports, inbox, mcp, memory, messages, middleware, models, network,
    notifications, openai, plugins, profiles, projects, providers, registry, runs, schedules, search,
    secrets, sessions, settings, setup, skills, spec, spending, sso, subagents, tasks, tools, users, viewer,
    web, web_search, workers, workspaces,
};

pub fn documented() -> OpenApiRouter<App> {
    let stoa = OpenApiRouter::new()
        .routes(routes!(setup::get_setup, setup::finish_setup))
        .routes(routes!(auth::login))
        .routes(routes!(auth::refresh))
        .routes(routes!(auth::logout))
        .routes(routes!(auth::devices::begin_device_login))
        .routes(routes!(auth::devices::approve_device_login))
        .routes(routes!(auth::devices::claim_device_login))
        .routes(routes!(users::get_me, users::update_me))
        .routes(routes!(users::change_password))
        .routes(routes!(settings::get_my_settings, settings::update_my_settings))
        .routes(routes!(settings::get_team_settings, settings::update_team_settings))
        .routes(routes!(users::list_users, users::create_user))
        .routes(routes!(users::update_user, users::remove_user))
        .routes(routes!(api_keys::list_api_keys, api_keys::create_api_key))
        .routes(routes!(api_keys::delete_api_key))
        .routes(routes!(projects::list_projects, projects::create_project))
        .routes(routes!(projects::get_project, projects::update_project, projects::delete_project))
        .routes(routes!(projects::list_members))
        .routes(routes!(projects::set_member, projects::remove_member))
        .routes(routes!(providers::list_providers, providers::create_provider))
        .routes(routes!(providers::update_provider, providers::delete_provider))
        .routes(routes!(providers::discover_models))
        .routes(routes!(models::list_models, models::create_model))
        .routes(routes!(models::update_model, models::delete_model))
        .routes(routes!(workspaces::list_workspaces, workspaces::create_workspace))
        .routes(routes!(
            workspaces::get_workspace,
            workspaces::update_workspace,
            workspaces::delete_workspace
        ))
        .routes(routes!(workspaces::get_workspace_roots))
        .routes(routes!(files::list_files))
        .routes(routes!(files::read_file, files::write_file, files::delete_file))
        .routes(routes!(files::create_folder))
        .routes(routes!(files::move_file))
        .routes(routes!(archive::read_archive))
        .routes(routes!(sessions::list_sessions, sessions::create_session))
        .routes(routes!(sessions::get_session, sessions::update_session, sessions::delete_session))
        .routes(routes!(sessions::pin_session, sessions::unpin_session))
        .routes(routes!(fork::fork_session))
        .routes(routes!(import::import_session))
        .routes(routes!(messages::list_messages, messages::send_message))
        .routes(routes!(messages::read_output))
        .routes(routes!(attachments::upload_attachment))
        .routes(routes!(attachments::read_attachment))
        .routes(routes!(export::export_session))
        .routes(routes!(search::search_sessions))
        .routes(routes!(listing::list_commands, commands::run_command))
        .routes(routes!(listing::suggest_commands))
        .routes(routes!(runs::list_runs))
        .routes(routes!(runs::get_run, runs::update_run))
        .routes(routes!(runs::cancel_run))
        .routes(routes!(profiles::list_profiles, profiles::create_profile))
        .routes(routes!(profiles::get_profile, profiles::update_profile, profiles::delete_profile))
        .routes(routes!(approvals::list_approvals))
        .routes(routes!(approvals::get_approval, approvals::answer_approval))
        .routes(routes!(approvals::list_grants))
        .routes(routes!(approvals::revoke_grant))
        .routes(routes!(memory::list_memories, memory::create_memory))
        .routes(routes!(memory::update_memory, memory::delete_memory))
        .routes(routes!(memory::list_memory_versions))
        .routes(routes!(memory::undo_memory))
        .routes(routes!(skills::list_skills, skills::create_skill))
        .routes(routes!(skills::get_skill, skills::update_skill, installs::delete_skill))
        .routes(routes!(installs::install_skill))
        .routes(routes!(installs::import_skills))
        .routes(routes!(installs::list_skill_updates))
        .routes(routes!(installs::upgrade_skill))
        .routes(routes!(installs::export_skill))
        .routes(routes!(registry::list_registry_skills))
        .routes(routes!(registry::get_registry_skill))
        .routes(routes!(plugins::view::list_plugins, plugins::install_plugin))
        .routes(routes!(plugins::update_plugin, plugins::remove_plugin))
        .routes(routes!(plugins::enable_plugin))
        .routes(routes!(plugins::disable_plugin))
        .routes(routes!(plugins::configure_plugin))
        .routes(routes!(plugins::rescan_plugins))
        .routes(routes!(skills::read_skill_file, skills::write_skill_file, skills::delete_skill_file))
        .routes(routes!(mcp::list_mcp_servers, mcp::create_mcp_server))
        .routes(routes!(mcp::get_mcp_server, mcp::update_mcp_server, mcp::delete_mcp_server))
        .routes(routes!(mcp::test_mcp_server))
        .routes(routes!(network::set_network))
        .routes(routes!(secrets::list_secrets))
        .routes(routes!(secrets::set_secret, secrets::delete_secret))
        .routes(routes!(web_search::get_web_search, web_search::set_web_search))
        .routes(routes!(goals::set_goal, goals::clear_goal))
        .routes(routes!(goals::pause_goal))
        .routes(routes!(goals::resume_goal))
        .routes(routes!(subagents::list_subagents))
        .routes(routes!(tools::list_toolsets))
        .routes(routes!(tools::list_tools))
        .routes(routes!(tools::call_tool))
        .routes(routes!(invitations::list_invitations, invitations::create_invitation))
        .routes(routes!(invitations::revoke_invitation))
        .routes(routes!(resets::issue_password_reset))
        .routes(routes!(links::describe_link))
        .routes(routes!(invitations::join))
        .routes(routes!(resets::reset_password))
        .routes(routes!(auth::forgotten::forgot_password))
        .routes(routes!(sso::get_sign_in_methods))
        .routes(routes!(sso::begin_sso))
        .routes(routes!(sso::finish_sso))
        .routes(routes!(sso::settings::get_sso, sso::settings::set_sso, sso::settings::remove_sso))
        .routes(routes!(board::get_board))
        .routes(routes!(board::list_tasks, tasks::create_task))
        .routes(routes!(tasks::get_task, tasks::update_task, tasks::remove_task))
        .routes(routes!(tasks::adopt_session))
        .routes(routes!(review::request_changes))
        .routes(routes!(review::update_copy))
        .routes(routes!(changes::list_changes))
        .routes(routes!(changes::undo_changes))
        .routes(routes!(comments::list_comments, comments::add_comment))
        .routes(routes!(comments::delete_comment))
        .routes(routes!(sessions::reading::mark_read, sessions::reading::mark_unread))
        .routes(routes!(inbox::get_inbox))
        .routes(routes!(inbox::dismiss_item))
        .routes(routes!(schedules::list_schedules, schedules::create_schedule))
        .routes(routes!(schedules::get_schedule, schedules::update_schedule, schedules::delete_schedule))
        .routes(routes!(schedules::pause_schedule))
        .routes(routes!(schedules::resume_schedule))
        .routes(routes!(preview::preview_schedule))
        .routes(routes!(firings::list_firings))
        .routes(routes!(firings::run_schedule))
        .routes(routes!(firings::get_heartbeat))
        .routes(routes!(notifications::list_notifications))
        .routes(routes!(notifications::read_notifications))
        .routes(routes!(notifications::test_notifications))
        .routes(routes!(notifications::get_notification_settings, notifications::choose_notifications))
        .routes(routes!(notifications::list_deliveries))
        .routes(routes!(targets::list_webhooks, targets::create_webhook))
        .routes(routes!(targets::delete_webhook))
        .routes(routes!(targets::list_push_subscriptions, targets::create_push_subscription))
        .routes(routes!(targets::delete_push_subscription))
        .routes(routes!(mail::get_mail, mail::set_mail, mail::remove_mail))
        .routes(routes!(imports::list_imports, imports::create_import))
        .routes(routes!(imports::get_import))
        .routes(routes!(imports::list_import_items, imports::add_import_items))
        .routes(routes!(imports::finish_import))
        .routes(routes!(imports::upload_import_file))
        .routes(routes!(imports::start_import))
        .routes(routes!(imports::undo_import))
        .routes(routes!(achievements::list_achievements))
        .routes(routes!(achievements::get_achievement))
        .routes(routes!(achievements::get_achievement_summary))
        .routes(routes!(achievements::list_recent_unlocks))
        .routes(routes!(achievements::get_session_badges))
        .routes(routes!(achievements::export_achievements))
        .routes(routes!(achievements::get_scan_status))
        .routes(routes!(achievements::rescan_achievements))
        .routes(routes!(audits::get_audit, audits::start_audit))
        .routes(routes!(audits::dismiss_finding, audits::restore_finding))
        .routes(routes!(workers::list_workers))
        .routes(routes!(spending::get_usage))
        .routes(routes!(spending::export_usage))
        .routes(routes!(budgets::list_budgets))
        .routes(routes!(budgets::set_budget))
        .routes(routes!(activity::list_activity))
        .routes(routes!(activity::export_activity))
        .routes(routes!(events::stream_run))
        .routes(routes!(events::stream_changes));
    let openai = OpenApiRouter::new()
        .routes(routes!(openai::create_chat_completion))
        .routes(routes!(openai::list_openai_models))
        .layer(map_response(openai::add_openai_error));
    OpenApiRouter::with_openapi(spec::outline())
        .nest("/api/v1", stoa)
        .nest("/v1", openai)
        .routes(routes!(health::check_alive))
        .routes(routes!(health::check_ready))
}

pub fn service(
    app: App,
) -> impl Service<Request, Response = Response, Error = Infallible, Future: Send> + Clone {
    let router = axum::Router::from(documented())
        .route("/api/openapi.json", get(viewer::spec))
        .route("/api/docs", get(viewer::enter))
        .route("/api/docs/", get(viewer::file))
        .route("/api/docs/{file}", get(viewer::file))
        .fallback(web::serve)
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "method_not_allowed",
                "This route has no such method.",
            )
        })
        .layer(middleware::compress_json())
        .layer(CatchPanicLayer::custom(|_| Problem::internal("a panic").into_response()))
        .layer(from_fn(middleware::finish_changes))
        .layer(from_fn(middleware::observe))
        .with_state(app.clone());
    ServiceBuilder::new()
        .map_request(move |request| middleware::strip_base_path(app.settings.base_path(), request))
        .map_request(middleware::linger)
        .map_response(middleware::add_security_headers)
        .service(router)
}
