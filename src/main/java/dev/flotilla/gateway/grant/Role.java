package dev.flotilla.gateway.grant;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import java.util.List;
import java.util.Set;

/** A ClusterRole. */
record Role(Meta metadata, List<Rule> rules) implements ApiObject {
    private static final Set<String> PROXY = Set.of("*", "*/proxy", "clusters/proxy");
    private static final Set<String> VERBS = Set.of("*", "get", "create", "update", "patch", "delete");

    record Rule(List<String> verbs, List<String> apiGroups, List<String> resources, List<String> resourceNames) {
        private boolean opensProxies() {
            return (apiGroups.contains("*")
                            || apiGroups.contains(Kinds.CLUSTER.gvk().group()))
                    && resources.stream().anyMatch(PROXY::contains)
                    && verbs.stream().anyMatch(VERBS::contains);
        }
    }

    boolean opensAnyProxy() {
        return rules.stream().anyMatch(Rule::opensProxies);
    }

    boolean opensProxyOf(String cluster) {
        return rules.stream()
                .anyMatch(rule -> rule.opensProxies()
                        && (rule.resourceNames().isEmpty()
                                || rule.resourceNames().contains(cluster)));
    }
}
