package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Caller;
import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.server.HubConnection;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Staged rollouts. Each write is made as the caller, so the hub's admission and audit log see who asked. */
@RestController
@RequestMapping("/api/v1/rollout")
final class RolloutRoutes {
    private final HubConnection hub;
    private final Templates templates;

    RolloutRoutes(HubConnection hub, Templates templates) {
        this.hub = hub;
        this.templates = templates;
    }

    @GetMapping({"/status", "/history"})
    RolloutActions.Status status(
            View view,
            Authentication who,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name) {
        ObjectId template = view.template(kind, namespace, name);
        view.require(Right.list(Kinds.ROLLOUT_RECORD, RolloutRecord.namespaceOf(template)));
        return actionsOf(who).status(template);
    }

    @PostMapping({"/approve", "/pause", "/resume", "/abort", "/retry"})
    Actions.Result ask(
            View view,
            Authentication who,
            HttpServletRequest request,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name,
            @RequestParam(required = false) @Nullable Integer revision) {
        ObjectId template = view.template(kind, namespace, name);
        String path = request.getServletPath();
        String action = path.substring(path.lastIndexOf('/') + 1);
        var asked = RolloutRequest.Action.valueOf(action.toUpperCase(Locale.ROOT));
        view.require(Right.on("create", Kinds.ROLLOUT_REQUEST, new Key(RolloutRecord.namespaceOf(template), "")));
        return actionsOf(who).ask(template, asked, revision);
    }

    /** The revision is read as Flotilla, since no tenant may read one. */
    @PostMapping("/undo")
    Actions.Result undo(
            View view,
            Authentication who,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name,
            @RequestParam(required = false) @Nullable Integer revision) {
        ObjectId template = view.template(kind, namespace, name);
        ResourceType type = templates.store(template.gvk()).typeOf(template.key());
        view.require(Right.on("update", type, template.key()));
        return actionsOf(who).undo(type, template.key(), revision);
    }

    private RolloutActions actionsOf(Authentication who) {
        Caller caller = (Caller) Objects.requireNonNull(who.getPrincipal());
        var actor = new Request.Actor(caller.username(), caller.groups());
        return new RolloutActions(hub.server(), caller::username, request -> request.as(actor));
    }
}
