package dev.flotilla.crd;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.rollout.RolloutRequest;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Keeps a rollout's stages and approvals from being stepped around. */
final class RolloutRights {
    /** Whoever may write Works can send members anything anyway. */
    private static final String WRITES_WORKS = "authorizer.group('"
            + Kinds.WORK.gvk().group() + "').resource('" + Kinds.WORK.plural() + "').check('create').allowed()";

    private RolloutRights() {}

    static ObjectNode requests() {
        String mayApprove = "authorizer.group('" + Kinds.ROLLOUT_RECORD.gvk().group() + "').resource('"
                + Kinds.ROLLOUT_RECORD.plural() + "').namespace(request.namespace).name(object.spec.record).check('"
                + RolloutRequest.APPROVE_VERB + "').allowed()";
        return AdmissionPolicies.policy(
                "rollout-requests",
                List.of(AdmissionPolicies.rule(List.of("CREATE"), Kinds.ROLLOUT_REQUEST)),
                List.of(
                        new AdmissionPolicies.Check(
                                "object.spec.user == request.userInfo.username",
                                "spec.user: must be your own user name"),
                        new AdmissionPolicies.Check(
                                "object.spec.action != 'Approve' || " + mayApprove,
                                "spec.action: an approval needs the verb " + RolloutRequest.APPROVE_VERB + " on "
                                        + Kinds.ROLLOUT_RECORD.qualifiedName())));
    }

    /** Their content is delivered, so a namespace's owner could otherwise deliver what the hub refuses them. */
    static ObjectNode records() {
        ObjectNode policy = AdmissionPolicies.policy(
                "rollout-records",
                List.of(AdmissionPolicies.rule(
                        AdmissionPolicies.WRITES, Kinds.ROLLOUT_RECORD, Kinds.TEMPLATE_REVISION)),
                List.of(
                        new AdmissionPolicies.Check(
                                WRITES_WORKS, "spec: only someone who may write Works may write it"),
                        new AdmissionPolicies.Check(
                                "oldObject == null || request.kind.kind != '"
                                        + Kinds.TEMPLATE_REVISION.gvk().kind() + "'",
                                "spec: a revision cannot be changed")));
        return AdmissionPolicies.onlyIf(policy, AdmissionPolicies.SPEC_IS_NEW);
    }
}
