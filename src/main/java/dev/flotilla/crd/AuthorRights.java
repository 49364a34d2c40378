package dev.flotilla.crd;

import dev.flotilla.api.core.Kinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/** The admission policy by which nobody gains through a policy what the hub refuses them on the template. */
final class AuthorRights {
    /** An admission policy's budget pays for 28 questions to the authorizer, and an expression's for two. */
    private static final int MOST_KINDS = 24;

    private static final String RBAC = "rbac.authorization.k8s.io";
    private static final String IN_SCOPE = ".namespace(request.?namespace.orValue(''))";
    private static final String VERB = "(request.operation == 'DELETE' ? 'delete' : 'update')";

    private AuthorRights() {}

    static ObjectNode policy() {
        var checks = new ArrayList<AdmissionPolicies.Check>();
        checks.add(new AdmissionPolicies.Check(
                "size(variables.kinds" + MOST_KINDS + ") == 0",
                "spec.resourceSelectors: only someone who may change every kind may select more than " + MOST_KINDS
                        + " kinds"));
        checks.add(new AdmissionPolicies.Check(
                "request.kind.kind != 'ClusterOverridePolicy' || variables.specs.all(s, size(s.?resourceSelectors.orValue([])) > 0)",
                "spec.resourceSelectors: only someone who may change every kind may leave them out"));
        checks.add(escalation("RoleBinding", "bind", "clusterroles"));
        checks.add(escalation("Role", "escalate", "roles"));
        ObjectNode policy = AdmissionPolicies.policy(
                "author-rights",
                List.of(
                        AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.POLICY, Kinds.CLUSTER_POLICY),
                        // Deleting an override changes the copies too.
                        AdmissionPolicies.rule(
                                List.of("CREATE", "UPDATE", "DELETE"), Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE),
                        AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.CRON_SCALER, Kinds.FEDERATED_HPA),
                        AdmissionPolicies.rule(
                                AdmissionPolicies.WRITES,
                                Kinds.DRIFT_POLICY,
                                Kinds.CLUSTER_DRIFT_POLICY,
                                Kinds.REBALANCE_POLICY,
                                Kinds.CLUSTER_REBALANCE_POLICY,
                                Kinds.ROLLOUT_POLICY,
                                Kinds.CLUSTER_ROLLOUT_POLICY)),
                checks);
        AdmissionPolicies.variable(
                policy, "specs", "[dyn(object), dyn(oldObject)].filter(o, o != null).map(o, o.spec)");
        AdmissionPolicies.variable(
                policy,
                "lists",
                "variables.specs.map(s, has(s.scaleTargetRef) ? dyn([s.scaleTargetRef]) : dyn(s.?resourceSelectors.orValue([])))");
        AdmissionPolicies.variable(
                policy,
                "kinds0",
                "(size(variables.lists) == 1 ? variables.lists[0] : variables.lists[0] + variables.lists[1])"
                        + ".map(s, [s.?apiVersion.orValue('').contains('/') ? s.apiVersion.split('/')[0] : '', s.kind.lowerAscii()])");
        for (int index = 0; index < MOST_KINDS; index++) {
            addKind(policy, index);
        }
        AdmissionPolicies.onlyIf(
                policy,
                "(object == null || " + AdmissionPolicies.SPEC_IS_NEW + ")" + " && !authorizer.group('*').resource('*')"
                        + IN_SCOPE + ".check(request.operation == 'DELETE' ? 'delete' : '*').allowed()");
        return policy;
    }

    /** Each of these kinds makes a Service, or sends its traffic elsewhere. */
    static ObjectNode services() {
        ObjectNode policy = AdmissionPolicies.policy(
                "service-rights",
                List.of(
                        AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.MULTI_CLUSTER_SERVICE),
                        AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.SERVICE_EXPORT, Kinds.SERVICE_IMPORT)),
                List.of(new AdmissionPolicies.Check(
                        "authorizer.group('').resource('services')" + IN_SCOPE + ".check('update').allowed()",
                        "it changes services, which you may not update")));
        ((ObjectNode) policy.at("/spec/validations/0")).put("reason", "Forbidden");
        return AdmissionPolicies.onlyIf(policy, "oldObject == null || dyn(object).?spec != dyn(oldObject).?spec");
    }

    /** CEL may not ask in a loop, so each distinct kind has a check of its own. */
    private static void addKind(ObjectNode policy, int index) {
        String kinds = "variables.kinds" + index;
        String resource = "variables.resource" + index;
        String kind = kinds + "[0][1]";
        AdmissionPolicies.variable(policy, "kinds" + (index + 1), "%1$s.filter(k, k != %1$s[0])".formatted(kinds));
        // CEL knows no discovery, so this is the plural by the rules of English.
        AdmissionPolicies.variable(
                policy,
                "resource" + index,
                ("%1$s == 'endpoints' ? 'endpoints' : %1$s.matches('(s|x|ch|sh)$') ? %1$s + 'es'"
                                + " : %1$s.matches('[^aeiou]y$') ? %1$s.substring(0, size(%1$s) - 1) + 'ies' : %1$s + 's'")
                        .formatted(kind));
        policy.withArray("/spec/validations")
                .addObject()
                .put(
                        "expression",
                        "size(%1$s) == 0 || authorizer.group(%1$s[0][0]).resource(%2$s)%3$s.check(%4$s).allowed()"
                                .formatted(kinds, resource, IN_SCOPE, VERB))
                .put(
                        "messageExpression",
                        "'it selects ' + string(%s) + ', which you may not ' + %s".formatted(resource, VERB))
                .put("reason", "Forbidden");
    }

    /** Whoever may edit a role or a binding is still kept from granting more than they have. An override is not. */
    private static AdmissionPolicies.Check escalation(String kind, String verb, String resource) {
        return new AdmissionPolicies.Check(
                "!request.kind.kind.endsWith('OverridePolicy') || !variables.kinds0.exists(k, k[0] == '%s' && k[1].endsWith('%s'))"
                                .formatted(RBAC, kind.toLowerCase(Locale.ROOT))
                        + " || authorizer.group('%s').resource(%s)%s.check('%s').allowed()"
                                .formatted(
                                        RBAC,
                                        "request.kind.kind.startsWith('Cluster') ? 'clusterroles' : '" + resource + "'",
                                        IN_SCOPE,
                                        verb),
                "spec.resourceSelectors: to override a " + kind + ", you need the right to " + verb + " " + resource);
    }
}
