package dev.flotilla.api.cluster;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ServiceAccount on the hub that an invited agent acts as. Admission reads the cluster from its name.
 *
 * @param serial differs for each invitation. The hub accepts a deleted account's token for some seconds more, which
 *     would be time enough to fetch a token for a successor of the same name.
 */
public record AgentAccount(String cluster, String serial) {
    private static final String PREFIX = "agent.";

    /** Followed by the cluster's name, a dot and the serial. */
    public static final String USER_PREFIX = "system:serviceaccount:" + Names.CLUSTER_NAMESPACE + ":" + PREFIX;

    /** Followed by the cluster's name: the user that {@code karmadactl register} gives Karmada's agent. */
    public static final String KARMADA_USER_PREFIX = "system:karmada:agent:";

    private static final int SERIAL_LENGTH = 8;
    private static final Pattern NAME = Pattern.compile(
            Pattern.quote(PREFIX) + "(?<cluster>" + Cluster.NAME + ")\\.(?<serial>[0-9a-f]{" + SERIAL_LENGTH + "})");

    public static AgentAccount fresh(String cluster) {
        return new AgentAccount(cluster, UUID.randomUUID().toString().substring(0, SERIAL_LENGTH));
    }

    /** Empty if no agent's account has such a name. */
    public static Optional<AgentAccount> named(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches()
                ? Optional.of(new AgentAccount(parts.group("cluster"), parts.group("serial")))
                : Optional.empty();
    }

    public String name() {
        return PREFIX + cluster + "." + serial;
    }

    public Key key() {
        return new Key(Names.CLUSTER_NAMESPACE, name());
    }

    @Override
    public String toString() {
        return name();
    }
}
