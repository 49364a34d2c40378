package dev.flotilla.gateway.grant;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Lane;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** What the hub's roles say about each cluster's proxy. It watches them, so make one only where the gateway is on. */
public final class Grants {
    /** The hub limits an object's annotations to 256 KiB, and a role should stay readable. */
    private static final int MOST_VISITS = 500;

    private final ApiServer hub;
    private final Works works;
    private final InstantSource clock;
    private final Store<Role> roles;
    private final Store<RoleBinding> bindings;
    private final Index<Role, Boolean, Key> rolesByEffect;
    private final Index<RoleBinding, String, Key> bindingsByRole;

    /** Takes a connection to the hub that a standby may write to. */
    public Grants(ApiServer hub, InformerRegistry registry, Works works, InstantSource clock) {
        this.hub = hub;
        this.works = works;
        this.clock = clock;
        roles = new Store<>(hub, registry, Role.class, Kinds.CLUSTER_ROLE);
        bindings = new Store<>(hub, registry, RoleBinding.class, RoleBinding.TYPE);
        rolesByEffect = roles.index(role -> List.of(role.opensAnyProxy()));
        bindingsByRole = bindings.index(binding -> List.of(binding.roleRef().name()));
    }

    /** Throws a NotReadyException until the roles have been listed. */
    public Holders holders(String cluster) {
        if (!roles.synced() || !bindings.synced()) {
            throw new NotReadyException("the hub's roles have not been listed yet");
        }
        return Holders.of(roles.peek(rolesByEffect.get(true)).stream()
                .filter(role -> role.opensProxyOf(cluster))
                .flatMap(role -> bindings.peek(bindingsByRole.get(role.name())).stream())
                .flatMap(binding -> binding.subjects().stream())
                .toList());
    }

    /**
     * Has a user's name added to the grant, if only their groups are in it. It may write to the hub.
     *
     * @param groups those of theirs that hold the right
     */
    public void noteVisit(String cluster, String user, List<String> groups) {
        Work work = works.peek(GrantWorks.keyOf(GrantWorks.ROLE, cluster)).orElse(null);
        if (work == null || groups.isEmpty() || holders(cluster).users().contains(user)) {
            return;
        }
        Instant now = Timestamps.now(clock);
        var visit = new Visit(user, groups, now.plus(Visit.LIFE));
        List<Visit> noted = Visit.on(work.metadata(), now);
        if (noted.stream().anyMatch(visit::isCoveredBy)) {
            return;
        }
        if (noted.size() >= MOST_VISITS
                && noted.stream().noneMatch(other -> other.user().equals(user))) {
            throw new NotReadyException(MOST_VISITS + " users have come to the cluster " + cluster
                    + " through their groups within an hour, which is the limit; bind the role to this user by name");
        }
        ObjectNode patch = Json.object();
        patch.putObject("metadata").putObject("annotations").put(visit.key(), visit.text());
        hub.patch(Kinds.WORK, work.key(), patch);
    }

    /** Hears of each change that may give or take the right. */
    void onChange(Consumer<Lane> listener) {
        roles.onChange(change -> {
            if (change.versions().stream().anyMatch(Role::opensAnyProxy)) {
                listener.accept(change.lane());
            }
        });
        bindings.onChange(change -> {
            if (change.versions().stream()
                    .flatMap(binding ->
                            roles.peek(Key.clusterScoped(binding.roleRef().name())).stream())
                    .anyMatch(Role::opensAnyProxy)) {
                listener.accept(change.lane());
            }
        });
    }
}
