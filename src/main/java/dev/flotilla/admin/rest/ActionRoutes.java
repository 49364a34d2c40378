package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.server.HubConnection;
import java.security.Principal;
import java.time.InstantSource;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The actions. Each is written as Flotilla's own user, once the hub has said that the caller could write it too. */
@RestController
@RequestMapping("/api/v1")
final class ActionRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(ActionRoutes.class);

    private final Bindings bindings;

    private final Actions actions;

    ActionRoutes(Bindings bindings, HubConnection hub, InstantSource clock) {
        this.bindings = bindings;
        this.actions = new Actions(hub.server(), clock);
    }

    @PostMapping("/clusters/{name}/cordon")
    Actions.Result cordon(View view, Principal caller, @PathVariable String name) {
        return onCluster(view, caller, name, actions::cordon);
    }

    @PostMapping("/clusters/{name}/uncordon")
    Actions.Result uncordon(View view, Principal caller, @PathVariable String name) {
        return onCluster(view, caller, name, actions::uncordon);
    }

    @PostMapping("/clusters/{name}/drain")
    Actions.Result drain(View view, Principal caller, @PathVariable String name) {
        return onCluster(view, caller, name, actions::drain);
    }

    @PostMapping("/reschedule")
    Actions.Result reschedule(
            View view,
            Principal caller,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name) {
        ObjectId template = view.template(kind, namespace, name);
        view.require(Right.on("patch", View.bindingType(template.namespace()), new Key(template.namespace(), "")));
        return logged(
                caller,
                actions.reschedule(bindings.of(template)
                        .filter(binding -> binding.key().namespace().equals(template.namespace()))
                        .orElseThrow(() -> Actions.unbound(template))));
    }

    private static Actions.Result onCluster(
            View view, Principal caller, String name, Function<String, Actions.Result> action) {
        view.require(Right.on("patch", Kinds.CLUSTER, Key.clusterScoped(name)));
        return logged(caller, action.apply(name));
    }

    /** The hub's audit log shows only Flotilla's user. */
    static Actions.Result logged(Principal caller, Actions.Result result) {
        LOG.info("{} asked to {} {}", Json.text(caller.getName()), result.action(), Json.text(result.target()));
        return result;
    }
}
