package dev.flotilla.push;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Work;
import dev.flotilla.clearance.HubClearance;
import dev.flotilla.delivery.MemberAgent;
import dev.flotilla.delivery.MemberAgents;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Access;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps an agent running for each push-mode Cluster, with the credentials in its Secret. */
public final class PushMode implements Controller {
    private final Clusters clusters;
    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final MemberAgents agents;

    private final MemberAgent.Mode mode;
    private final Index<Cluster, Key, Key> bySecret;
    private final Job roster;
    private final WorkQueue<Key> strays;

    public PushMode(
            Clusters clusters,
            Templates templates,
            Bindings bindings,
            Works works,
            MemberAgents agents,
            HubClearance clearance,
            Dispatcher dispatcher) {
        this.clusters = clusters;
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.agents = agents;

        mode = new MemberAgent.Mode(
                cluster -> Access.of(cluster, key -> templates.find(ObjectId.of(Kinds.SECRET.gvk(), key))),
                (work, manifest, cluster, copy) -> clearance.fateOf(work, manifest, cluster));
        bySecret = clusters.index(cluster -> Stream.ofNullable(cluster.spec().secretRef())
                .map(ClusterSpec.SecretReference::key)
                .toList());
        roster = dispatcher.standbyJob("agents", Names.HUB, this::startAndStop);
        strays = dispatcher.queue("stray-work", this::letGo);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> {
            if (change.affects(Cluster::pushed)) {
                roster.soon();
            }
            if (change.after() == null) {
                works.on(change.latest().name()).forEach(work -> noteIfStray(work, change.lane()));
            }
        });
        works.onChange(change -> noteIfStray(change.latest(), change.lane()));
        bindings.onChange(change -> {
            if (change.affects(
                    binding -> List.of(binding.spec(), binding.metadata().terminating()))) {
                agents.wakeTerminating(works.of(change.latest().key()), change.lane());
            }
        });
        templates.onChange(
                Kinds.SECRET, change -> bySecret.get(change.latest().key()).forEach(this::probeSoon));
        templates.onSync(kind -> {
            if (kind.equals(Kinds.SECRET.gvk())) {
                clusters.cached().forEach(cluster -> probeSoon(cluster.key()));
            }
        });
    }

    private void probeSoon(Key cluster) {
        agents.of(cluster.name()).ifPresent(MemberAgent::probeSoon);
    }

    private void startAndStop() {
        agents.runOnly(
                clusters.cached().stream()
                        .filter(Cluster::pushed)
                        .map(Cluster::name)
                        .collect(Collectors.toCollection(TreeSet::new)),
                mode);
    }

    private void noteIfStray(Work work, Lane lane) {
        if (work.metadata().terminating()
                && !work.cluster().isEmpty()
                && clusters.peek(Key.clusterScoped(work.cluster())).isEmpty()) {
            strays.add(work.key(), lane);
        }
    }

    /** A deleted Work of no Cluster has no agent to finish it. */
    private void letGo(Key key, Run run) {
        Work work =
                works.find(key).filter(found -> found.metadata().terminating()).orElse(null);
        if (work == null || clusters.named(work.cluster()).isPresent()) {
            return;
        }
        if (clusters.live(Key.clusterScoped(work.cluster())).isPresent()) {
            throw new NotReadyException("the cluster " + work.cluster() + " is on the hub but not yet in the cache");
        }
        works.letGo(work, run);
    }
}
