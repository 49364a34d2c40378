package dev.flotilla.enrolment;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Collects invitations that ran out, and revokes the credentials of removed Clusters. The caches only wake it. It runs
 * seldom, and a revocation cannot be undone, so it decides on what the hub says.
 */
public final class EnrolmentController implements Controller {
    private static final Logger LOG = LoggerFactory.getLogger(EnrolmentController.class);

    private final ApiServer hub;
    private final Clusters clusters;
    private final Works works;
    private final Templates templates;
    private final Events events;
    private final InstantSource clock;
    private final Index<Unstructured, String, ObjectId> anchors;
    private final WorkQueue<Grant> queue;

    public EnrolmentController(
            ApiServer hub,
            Clusters clusters,
            Works works,
            Templates templates,
            Events events,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.hub = hub;
        this.clusters = clusters;
        this.works = works;
        this.templates = templates;
        this.events = events;
        this.clock = clock;
        anchors = templates.index(
                object -> grantOf(object).map(grant -> List.of(grant.cluster())).orElse(List.of()));
        queue = dispatcher.queue("enrolment", this::reconcile);
    }

    @Override
    public void watch() {
        templates.onChange(
                Kinds.CLUSTER_ROLE,
                change -> grantOf(change.latest()).ifPresent(grant -> queue.add(grant, change.lane())));
        templates.onChange(
                Kinds.SECRET,
                change -> AgentAccount.named(change.latest().name())
                        .filter(account -> account.key().equals(change.latest().key()))
                        .ifPresent(account -> wake(account.cluster(), change.lane())));
        templates.onChange(
                Kinds.NAMESPACE, change -> wake(Names.clusterOf(change.latest().name()), change.lane()));
        clusters.onChange(change -> {
            if (change.affects(cluster -> List.of(cluster.metadata().uid(), cluster.pushed()))) {
                wake(change.latest().name(), change.lane());
            }
        });
        works.onChange(change -> {
            String cluster = change.latest().cluster();
            if (change.after() == null && anchors.count(cluster) > 0 && isEmptied(cluster)) {
                wake(cluster, change.lane());
            }
        });
    }

    private static Optional<Grant> grantOf(Unstructured object) {
        return object.gvk().equals(Kinds.CLUSTER_ROLE.gvk()) ? Grant.ofAnchor(object.name()) : Optional.empty();
    }

    private boolean isEmptied(String cluster) {
        ObjectId id = ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.executionNamespace(cluster)));
        return templates
                        .peek(id)
                        .filter(found -> found.metadata().terminating())
                        .isPresent()
                && works.on(cluster).isEmpty();
    }

    private void wake(String cluster, Lane lane) {
        anchors.get(cluster).forEach(id -> Grant.ofAnchor(id.name()).ifPresent(grant -> queue.add(grant, lane)));
    }

    private void reconcile(Grant grant, Run run) {
        Meta anchor =
                Writes.metadata(hub, Kinds.CLUSTER_ROLE, grant.anchorKey()).orElse(null);
        Cluster cluster = clusters.live(Key.clusterScoped(grant.cluster())).orElse(null);
        Meta invitation =
                Writes.metadata(hub, Kinds.SECRET, grant.account().key()).orElse(null);
        Standing standing = Standing.of(grant.account(), anchor, cluster, invitation, clock.instant());
        if (standing.keepsRights()) {
            followNamespace(grant);
            if (invitation != null) {
                run.repeatAfter(Duration.between(clock.instant(), Standing.endOf(invitation)));
            } else {
                forgetPushToken(Objects.requireNonNull(cluster));
            }
            return;
        }
        if (standing != Standing.REVOKED) {
            expire(Objects.requireNonNull(cluster), standing);
        }
        new Revocation(hub).revoke(grant);
        if (anchor != null) {
            LOG.info("revoked the account {}", grant.account());
        }
    }

    private void expire(Cluster cluster, Standing standing) {
        if (standing == Standing.ABANDONED) {
            Meta unused = cluster.metadata();
            hub.delete(Kinds.CLUSTER, unused.key(), unused.uid(), unused.resourceVersion());
        }
        events.warning(Subject.of(Kinds.CLUSTER, cluster), "InvitationExpired", "no agent accepted its invitation");
    }

    /** The rights on Works outlast the last Work of a namespace that is being deleted, and return with the next one. */
    private void followNamespace(Grant grant) {
        Grant.Part binding = grant.worksBinding();
        Meta namespace = Writes.metadata(hub, Kinds.NAMESPACE, grant.executionNamespace())
                .orElse(null);
        if (namespace == null) {
            return;
        }
        if (!namespace.terminating()) {
            Writes.ensure(hub, binding);
        } else if (works.on(grant.cluster()).isEmpty()
                && hub.list(Kinds.WORK, namespace.name()).isEmpty()) {
            Writes.remove(hub, binding.type(), binding.key());
        }
    }

    /** The token with which the hub administered a member that has changed to pull mode. */
    private void forgetPushToken(Cluster cluster) {
        ClusterSpec.SecretReference reference = cluster.spec().secretRef();
        if (cluster.pushed() || reference == null) {
            return;
        }
        Meta secret = hub.get(Kinds.SECRET, reference.key())
                .filter(found -> found.path("data").has("token"))
                .map(found -> Unstructured.of(found).metadata())
                .filter(found -> found.ownerReferences().stream()
                        .anyMatch(owner -> owner.uid().equals(cluster.metadata().uid())))
                .orElse(null);
        // Joining changes the mode and then the Secret, so this look at the mode shows whether the token is a new one.
        if (secret != null
                && clusters.live(cluster.key()).filter(now -> !now.pushed()).isPresent()) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata").put("resourceVersion", secret.resourceVersion());
            patch.putObject("data").putNull("token");
            hub.patch(Kinds.SECRET, secret.key(), patch);
        }
    }
}
