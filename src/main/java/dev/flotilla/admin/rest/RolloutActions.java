package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.api.work.Binding;
import dev.flotilla.feature.rollout.Contents;
import dev.flotilla.feature.rollout.Transitions;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** What a person can see and ask of a staged rollout. The commands and the REST API share it; it needs no Spring. */
public final class RolloutActions {
    /**
     * Where a rollout stands.
     *
     * @param reason as in the binding's RolledOut condition, and so is the message
     * @param revisions the kept ones, oldest first
     */
    public record Status(
            ObjectId template,
            String reason,
            String message,
            int stable,
            int target,
            String stage,
            Map<String, Integer> clusters,
            List<RolloutRecord.Entry> revisions) {}

    private final ApiServer hub;
    private final Supplier<String> user;
    private final UnaryOperator<Request> asCaller;

    /**
     * @param user the caller's name, which only a request needs
     * @param asCaller makes a write the caller's own, if the connection is not theirs
     */
    public RolloutActions(ApiServer hub, Supplier<String> user, UnaryOperator<Request> asCaller) {
        this.hub = hub;
        this.user = user;
        this.asCaller = asCaller;
    }

    public Status status(ObjectId template) {
        State state = recordOf(template).spec();
        Optional<Binding> binding = Actions.bindingOf(hub, template);
        var clusters = new TreeMap<String, Integer>();
        binding.ifPresent(found -> found.spec().deliveredTo().forEach(name -> clusters.put(name, state.stable())));
        state.clusters().forEach(assignment -> clusters.put(assignment.name(), assignment.revision()));
        String message = RolloutSummary.of(state, binding).message();
        return new Status(
                template,
                state.reason(),
                message,
                state.stable(),
                state.target(),
                state.stage(),
                clusters,
                state.revisions());
    }

    /** Makes a request. {@code revision} is the one that the caller has looked at; null for the newest. */
    public Actions.Result ask(ObjectId template, RolloutRequest.Action action, @Nullable Integer revision) {
        RolloutRecord record = recordOf(template);
        State state = record.spec();
        String stage = action == RolloutRequest.Action.APPROVE ? state.stage() : "";
        var request = new RolloutRequest.Spec(
                record.name(), Objects.requireNonNullElse(revision, state.target()), action, stage, user.get());
        Transitions.objection(state, request).ifPresent(why -> {
            throw new ApiException(409, "Conflict", template + ": " + why);
        });
        ObjectNode object = Json.tree(Kinds.ROLLOUT_REQUEST.gvk()).set("spec", Json.tree(request));
        object.putObject("metadata")
                .put("generateName", action.word() + "-")
                .putArray("ownerReferences")
                .add(Json.tree(new Meta.Owner(
                        Kinds.ROLLOUT_RECORD.gvk().apiVersion(),
                        Kinds.ROLLOUT_RECORD.gvk().kind(),
                        record.name(),
                        record.metadata().uid(),
                        false,
                        false)));
        Actions.writing(() -> hub.send(asCaller.apply(Request.of(
                Request.Verb.POST, Kinds.ROLLOUT_REQUEST, new Key(record.key().namespace(), ""), object))));
        return new Actions.Result(
                action.word(),
                template.toString(),
                true,
                "Asked to " + action.word() + " revision " + state.target() + " of " + template
                        + (stage.isEmpty() ? "." : " for the stage " + stage + "."));
    }

    /** Writes a revision back. Null means the stable one or, if the template has that, the one stable before it. */
    public Actions.Result undo(ResourceType type, Key key, @Nullable Integer revision) {
        ObjectId template = ObjectId.of(type.gvk(), key);
        RolloutRecord record = recordOf(template);
        RolloutRecord.Entry entry = (revision == null
                        ? previous(record.spec())
                        : record.spec().revision(revision))
                .orElseThrow(() -> missing(template + " has no "
                        + (revision == null ? "earlier stable revision" : "revision " + revision)));
        TemplateRevision.Content content = hub.get(
                        Kinds.TEMPLATE_REVISION, new Key(record.key().namespace(), entry.name()))
                .map(tree -> Json.read(tree, TemplateRevision.class).spec())
                .orElseThrow(() -> missing("revision " + entry.number() + " of " + template + " has been deleted"));
        Unstructured live =
                Unstructured.of(hub.get(type, key).orElseThrow(() -> missing("the hub has no " + template)));
        if (Contents.isOf(content, live)) {
            return new Actions.Result(
                    "undo",
                    template.toString(),
                    false,
                    template + " is as revision " + entry.number() + " has it. Overrides are not written back.");
        }
        Actions.writing(() ->
                hub.send(asCaller.apply(Request.of(Request.Verb.PUT, type, key, Contents.restored(content, live)))));
        return new Actions.Result(
                "undo",
                template.toString(),
                true,
                template + " has the content of revision " + entry.number() + " again.");
    }

    private static Optional<RolloutRecord.Entry> previous(State state) {
        return state.revisions().stream()
                .filter(entry -> entry.number() != state.target()
                        && entry.outcome().equals(RolloutRecord.Phase.COMPLETE.wireName()))
                .max(Comparator.comparingInt(RolloutRecord.Entry::number));
    }

    private RolloutRecord recordOf(ObjectId template) {
        return hub.list(Kinds.ROLLOUT_RECORD, RolloutRecord.namespaceOf(template)).stream()
                .map(tree -> Json.read(tree, RolloutRecord.class))
                .filter(record -> record.spec().template().identity().equals(template.identity()))
                .findFirst()
                .orElseThrow(() -> missing("no rollout policy governs " + template + ", or it has not been placed"));
    }

    private static ApiException missing(String message) {
        return new ApiException(404, "NotFound", message);
    }
}
