package dev.flotilla.recovery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.ApiServer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The operator's side of a recovery. It needs the hub alone, so it serves pull members too. */
public final class Recovery {

    /** The action is create, change, take over or delete. */
    public record Step(ObjectId object, String action, List<Drift> differences) {}

    /** {@code unreviewed} counts the Works that have not been compared with the member yet. */
    public record Held(String cluster, String reason, String message, List<Step> steps, long unreviewed) {}

    private final ApiServer hub;

    public Recovery(ApiServer hub) {
        this.hub = hub;
    }

    /** The members that are held, each with what accepting would do there. */
    public List<Held> list() {
        return clusters().stream()
                .flatMap(cluster -> cluster.hold().map(hold -> describe(cluster, hold)).stream())
                .toList();
    }

    /** The members of which it is not known whether they are ahead. */
    public List<String> away() {
        return clusters().stream()
                .filter(cluster -> !cluster.ready())
                .map(Cluster::name)
                .toList();
    }

    /** Makes what the hub holds now the truth for one member, whether it is held or not. */
    public void accept(String name, Instant now) {
        Key key = Key.clusterScoped(name);
        while (true) {
            Cluster cluster = hub.get(Kinds.CLUSTER, key)
                    .map(found -> Json.read(found, Cluster.class))
                    .orElseThrow(() -> new IllegalArgumentException("the hub has no cluster named " + name));
            Meta accepted = cluster.custody()
                    .advanced(now)
                    .withAccepted(now.truncatedTo(ChronoUnit.SECONDS))
                    .writtenOn(cluster.metadata());
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", accepted.resourceVersion())
                    .putObject("annotations")
                    .put(Annotations.CUSTODY, accepted.annotation(Annotations.CUSTODY));
            try {
                hub.patch(Kinds.CLUSTER, key, patch);
                return;
            } catch (ApiException failure) {
                if (!failure.conflict()) {
                    throw failure;
                }
            }
        }
    }

    private List<Cluster> clusters() {
        return hub.list(Kinds.CLUSTER, "").stream()
                .map(found -> Json.read(found, Cluster.class))
                .toList();
    }

    private Held describe(Cluster cluster, Condition hold) {
        List<Work> works = hub.list(Kinds.WORK, Names.executionNamespace(cluster.name())).stream()
                .map(found -> Json.read(found, Work.class))
                .toList();
        long unreviewed = works.stream()
                .filter(work -> !work.metadata().terminating()
                        && !work.spec().suspendDispatching()
                        && Condition.find(work.status().conditions(), Work.APPLIED)
                                .filter(applied -> applied.observedGeneration()
                                        == work.metadata().generation())
                                .isEmpty())
                .count();
        return new Held(
                cluster.name(),
                hold.reason(),
                hold.message(),
                works.stream()
                        .flatMap(Recovery::stepsOf)
                        .sorted(Comparator.comparing(Step::object))
                        .toList(),
                unreviewed);
    }

    private static Stream<Step> stepsOf(Work work) {
        if (work.metadata().terminating()) {
            return work.manifests().stream().map(manifest -> new Step(manifest.id(), "delete", List.of()));
        }
        String said = Condition.find(work.status().conditions(), Work.APPLIED)
                .map(Condition::message)
                .orElse("");
        return work.manifests().stream()
                .flatMap(manifest -> Stream.of(Action.values())
                        .filter(action -> said.contains(manifest.id() + ": " + action.message()))
                        .map(action -> new Step(
                                manifest.id(), action.verb, action == Action.CREATE ? List.of() : work.drift())));
    }

    /** What a held Work says that it would do. */
    public enum Action {
        CREATE("create"),
        CHANGE("change"),
        TAKE_OVER("take over");

        private final String verb;

        Action(String verb) {
            this.verb = verb;
        }

        public String message() {
            return Work.RECOVERY_WOULD + verb + " the copy";
        }
    }
}
