package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.server.HubConnection;
import java.security.Principal;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The actions. Each is written as Flotilla's own user, once the hub has said that the caller could write it too. */
@RestController
@RequestMapping("/api/v1")
final class ActionRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(ActionRoutes.class);

    /** {@code rollout} says whether they may open its rollout, if it has one. */
    record Offer(boolean reschedule, boolean rollout) {}

    private final Bindings bindings;
    private final Clusters clusters;

    private final Actions actions;

    ActionRoutes(Bindings bindings, Clusters clusters, HubConnection hub, InstantSource clock) {
        this.clusters = clusters;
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

    /** With no kind and no name, it is for a namespace, a cluster or both. */
    @PostMapping("/reschedule")
    Actions.Result reschedule(
            View view,
            Principal caller,
            @RequestParam(required = false) @Nullable String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam(required = false) @Nullable String name,
            @RequestParam(defaultValue = "") String cluster) {
        if (kind == null && name == null && !(namespace.isEmpty() && cluster.isEmpty())) {
            return logged(caller, rescheduleAll(view, namespace, cluster));
        }
        if (kind == null || name == null || !cluster.isEmpty()) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "Give either a kind and a name, or a namespace, a cluster or both.");
        }
        ObjectId template = view.template(kind, namespace, name);
        view.require(toPatchBindingsIn(template.namespace()));
        return logged(caller, actions.reschedule(bindingOf(template).orElseThrow(() -> Actions.unbound(template))));
    }

    /** The actions that the caller may take on a template, as things stand. */
    @GetMapping("/actions")
    Offer offered(
            View view,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name) {
        ObjectId template = view.template(kind, namespace, name);
        boolean reschedule = view.may(toPatchBindingsIn(template.namespace()))
                && bindingOf(template)
                        .filter(binding -> binding.claimed() && binding.oursToSchedule())
                        .isPresent();
        return new Offer(reschedule, view.may(Right.list(Kinds.ROLLOUT_RECORD, RolloutRecord.namespaceOf(template))));
    }

    private Actions.Result rescheduleAll(View view, String namespace, String cluster) {
        Stream.of("list", "patch").forEach(verb -> view.require(Right.on(verb, Kinds.BINDING, new Key(namespace, ""))));
        List<Binding> within = bindings.readable().stream()
                .filter(binding -> namespace.isEmpty()
                        ? binding.key().namespaced() || view.may(toPatchBindingsIn(""))
                        : binding.key().namespace().equals(namespace))
                .toList();
        return actions.rescheduleAll(
                within, cluster.isEmpty() ? null : ClusterRoutes.named(clusters, view, cluster), namespace);
    }

    private Optional<Binding> bindingOf(ObjectId template) {
        return bindings.of(template).filter(binding -> binding.key().namespace().equals(template.namespace()));
    }

    private static Right toPatchBindingsIn(String namespace) {
        return Right.on("patch", View.bindingType(namespace), new Key(namespace, ""));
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
