package dev.flotilla.crd;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.schema.TextFormat;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * The rules that a CRD cannot hold: its CEL sees no labels, namespace or free-form values, and may not loop over nested
 * lists of any length.
 */
final class AdmissionPolicies {
    private static final String API_VERSION = "admissionregistration.k8s.io/v1";
    static final List<String> WRITES = List.of("CREATE", "UPDATE");

    /** An object that is stored already must not be kept from losing its finalizer, say. */
    static final String SPEC_IS_NEW = "oldObject == null || object.spec != oldObject.spec";

    record Check(String expression, String message) {}

    private AdmissionPolicies() {}

    static List<ObjectNode> all() {
        Stream<ObjectNode> forEveryone = Stream.of(
                deletionProtection(),
                ownNamespace(),
                permanentId(),
                overriders(),
                resourceModels(),
                AuthorRights.policy(),
                AuthorRights.services(),
                RolloutRights.requests(),
                RolloutRights.records());
        return Stream.concat(forEveryone, AgentLimits.policies())
                .flatMap(policy -> Stream.of(policy, binding(policy)))
                .toList();
    }

    private static ObjectNode deletionProtection() {
        ObjectNode policy = policy(
                "deletion-protection",
                List.of(rule(List.of("DELETE"), "*", List.of("*"))),
                List.of(new Check(
                        "false",
                        "This resource is protected from deletion by its label " + Labels.DELETION_PROTECTED)));
        // The selector is tested before any CEL is run, so other objects cost nothing.
        policy.withObject("/spec/matchConstraints/objectSelector/matchLabels").put(Labels.DELETION_PROTECTED, "Always");
        ((ObjectNode) policy.at("/spec/validations/0")).put("reason", "Forbidden");
        return policy;
    }

    private static ObjectNode ownNamespace() {
        return policy(
                "own-namespace",
                List.of(
                        rule(WRITES, Kinds.POLICY, Kinds.OVERRIDE),
                        rule(WRITES, Kinds.DRIFT_POLICY, Kinds.REBALANCE_POLICY, Kinds.ROLLOUT_POLICY)),
                List.of(new Check(
                        "!has(object.spec.resourceSelectors) || object.spec.resourceSelectors.all(s,"
                                + " !has(s.namespace) || s.namespace == '' || s.namespace == request.namespace)"
                                + " || !(" + SPEC_IS_NEW + ")",
                        "spec.resourceSelectors[].namespace: must be the policy's own namespace")));
    }

    private static ObjectNode permanentId() {
        String unchanged = "!oldObject.metadata.?labels[?'%1$s'].hasValue()"
                + " || object.metadata.?labels[?'%1$s'] == oldObject.metadata.?labels[?'%1$s']";
        return policy(
                "permanent-id",
                List.of(rule(List.of("UPDATE"), Kinds.POLICY, Kinds.CLUSTER_POLICY)),
                Stream.of(Labels.POLICY_ID, Labels.CLUSTER_POLICY_ID)
                        .map(label -> new Check(
                                unchanged.replace("%1$s", label),
                                "metadata.labels[" + label + "]: cannot be changed or removed"))
                        .toList());
    }

    private static ObjectNode overriders() {
        String labels = "variables.overriders.all(o, o.?labelsOverrider.orValue([]).all(e, e.value.all(k, %s)))";
        ObjectNode policy = policy(
                "overriders",
                List.of(rule(WRITES, Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE)),
                List.of(
                        new Check(
                                labels.replace("%s", matches("k", TextFormat.LABEL_KEY)),
                                "overriders.labelsOverrider[].value: every key must be a label key"),
                        new Check(
                                labels.replace("%s", matches("e.value[k]", TextFormat.LABEL_VALUE)),
                                "overriders.labelsOverrider[].value: every value must be a label value"),
                        new Check(
                                "variables.overriders.all(o, o.?annotationsOverrider.orValue([]).all(e, e.value.all(k, "
                                        + matches("k.lowerAscii()", TextFormat.LABEL_KEY) + ")))",
                                "overriders.annotationsOverrider[].value: every key must be an annotation key"),
                        new Check(
                                "variables.overriders.all(o, o.?fieldOverrider.orValue([]).all(f,"
                                        + " (f.?json.orValue([]) + f.?yaml.orValue([]))"
                                        + ".all(p, has(p.value) == (p.operator != 'remove'))))",
                                "overriders.fieldOverrider[]: add and replace need a value, and remove takes none")));
        variable(
                policy,
                "overriders",
                "object.spec.?overrideRules.orValue([]).map(r, r.overriders)"
                        + " + (has(object.spec.overriders) ? [object.spec.overriders] : [])");
        return onlyIf(policy, SPEC_IS_NEW);
    }

    /** The lowest grade starts at zero and the highest has no end, whatever they say. */
    private static ObjectNode resourceModels() {
        ObjectNode policy = policy(
                "resource-models",
                List.of(rule(WRITES, Kinds.CLUSTER)),
                List.of(
                        new Check(
                                "variables.models.all(m, size(m.ranges) == size(variables.models[0].ranges)"
                                        + " && variables.models[0].ranges.all(r, m.ranges.exists_one(s, s.name == r.name)))",
                                "spec.resourceModels[].ranges: every grade must list the same resources, once each"),
                        new Check(
                                "variables.models.all(m, !variables.models.exists(n, n.grade > m.grade)"
                                        + " || m.ranges.all(r, quantity(string(r.max)).isGreaterThan(quantity("
                                        + "variables.models.exists(n, n.grade < m.grade) ? string(r.min) : '0'))))",
                                "spec.resourceModels[].ranges: max must be above min"),
                        new Check(
                                "variables.models.all(m, variables.models.all(n, n.grade <= m.grade"
                                        + " || variables.models.exists(b, m.grade < b.grade && b.grade < n.grade)"
                                        + " || m.ranges.all(r, n.ranges.all(s, s.name != r.name"
                                        + " || quantity(string(s.min)).compareTo(quantity(string(r.max))) == 0))))",
                                "spec.resourceModels[].ranges: min must be the max of the grade below")));
        variable(policy, "models", "object.spec.resourceModels");
        return onlyIf(policy, "has(object.spec.resourceModels) && (" + SPEC_IS_NEW + ")");
    }

    private static String matches(String text, TextFormat format) {
        return "size(%s) <= %d && %s.matches('^%s$')".formatted(text, format.maxLength(), text, format.expression());
    }

    static void variable(ObjectNode policy, String name, String expression) {
        policy.withArray("/spec/variables").addObject().put("name", name).put("expression", expression);
    }

    static ObjectNode onlyIf(ObjectNode policy, String condition) {
        policy.withArray("/spec/matchConditions")
                .addObject()
                .put("name", "applies")
                .put("expression", condition);
        return policy;
    }

    static ObjectNode rule(List<String> operations, ResourceType... ofOneGroup) {
        return rule(
                operations,
                ofOneGroup[0].gvk().group(),
                Stream.of(ofOneGroup).map(ResourceType::plural).toList());
    }

    private static ObjectNode rule(List<String> operations, String group, List<String> resources) {
        ObjectNode rule = Json.object();
        operations.forEach(rule.putArray("operations")::add);
        rule.putArray("apiGroups").add(group);
        rule.putArray("apiVersions").add("*");
        resources.forEach(rule.putArray("resources")::add);
        return rule;
    }

    static ObjectNode policy(String name, List<ObjectNode> rules, List<Check> checks) {
        ObjectNode policy = Json.tree(new Gvk(API_VERSION, "ValidatingAdmissionPolicy"));
        policy.putObject("metadata").put("name", name + ".flotilla.dev");
        ObjectNode spec = policy.putObject("spec").put("failurePolicy", "Fail");
        spec.putObject("matchConstraints").putArray("resourceRules").addAll(rules);
        spec.set("validations", Json.MAPPER.valueToTree(checks));
        return policy;
    }

    private static ObjectNode binding(ObjectNode policy) {
        String name = policy.at("/metadata/name").asString();
        ObjectNode binding = Json.tree(new Gvk(API_VERSION, "ValidatingAdmissionPolicyBinding"));
        binding.putObject("metadata").put("name", name);
        binding.putObject("spec")
                .put("policyName", name)
                .putArray("validationActions")
                .add("Deny");
        if (policy.path("spec").has("paramKind")) {
            // Every object of that kind in turn.
            binding.withObject("/spec/paramRef")
                    .put("parameterNotFoundAction", "Allow")
                    .putObject("selector");
        }
        return binding;
    }
}
