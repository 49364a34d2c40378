package dev.flotilla.render;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.work.Work;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** What a manifest must say because of the one before it, which the template cannot tell. */
final class Carryover {
    private static final String CLAIM_POLICY = "/spec/persistentVolumeClaimRetentionPolicy";
    private static final int REMEMBERED_PULL_SECRETS = 50;

    private Carryover() {}

    /** Changes the manifest in place. */
    static void apply(ObjectNode manifest, Work previous) {
        boolean autoscaled = manifest.at("/metadata/labels")
                .path(Labels.RETAIN_REPLICAS)
                .asString("")
                .equals("true");
        boolean deletesDisks =
                manifest.at(CLAIM_POLICY + "/whenScaled").asString("").equals("Delete");
        boolean account = Gvk.of(manifest).groupKind().equals("ServiceAccount.");
        if (previous.manifests().isEmpty() || !(autoscaled || deletesDisks || account)) {
            return;
        }
        ObjectNode before = previous.manifests().get(0).tree();
        if (autoscaled) {
            markResize(manifest, before, previous.metadata().generation());
        }
        // It lasts until the template's next change, since the pods take a while to go.
        if (deletesDisks
                && hasSameTemplate(manifest, before)
                && (replicas(manifest) < replicas(before)
                        || before.at(CLAIM_POLICY + "/whenScaled").asString("").equals("Retain"))) {
            manifest.withObject(CLAIM_POLICY).put("whenScaled", "Retain");
        }
        if (account) {
            markWithdrawnPullSecrets(manifest, before);
        }
    }

    /** Stops a StatefulSet that only stays for its disks. Only a user's own scaling to zero may take them. */
    static void park(ObjectNode manifest, int askedReplicas) {
        manifest.withObjectProperty("spec").put("replicas", 0);
        if (askedReplicas > 0 && manifest.at(CLAIM_POLICY) instanceof ObjectNode policy) {
            policy.put("whenScaled", "Retain");
        }
    }

    /**
     * An autoscaler knows nothing of replicas that move in, and neither reaches nor leaves zero. A share that grew
     * because the template followed the autoscalers is not passed on, or the two would drive each other up.
     */
    private static void markResize(ObjectNode manifest, ObjectNode before, long workGeneration) {
        boolean movesIn = replicas(manifest) > replicas(before) && hasSameTemplate(manifest, before);
        boolean crossesZero = (replicas(manifest) == 0) != (replicas(before) == 0);
        annotate(
                manifest,
                Annotations.RESIZED,
                movesIn || crossesZero
                        ? replicas(manifest) + "@" + workGeneration
                        : annotation(before, Annotations.RESIZED));
    }

    /** Kubernetes does not record who owns each entry of that list. */
    private static void markWithdrawnPullSecrets(ObjectNode manifest, ObjectNode before) {
        List<String> named = pullSecrets(manifest).toList();
        annotate(
                manifest,
                Annotations.WITHDRAWN_PULL_SECRETS,
                Stream.concat(
                                pullSecrets(before),
                                Stream.of(annotation(before, Annotations.WITHDRAWN_PULL_SECRETS)
                                        .split(",", -1)))
                        .filter(name -> !name.isEmpty() && !named.contains(name))
                        .distinct()
                        .limit(REMEMBERED_PULL_SECRETS)
                        .collect(Collectors.joining(",")));
    }

    private static Stream<String> pullSecrets(ObjectNode account) {
        return account.path("imagePullSecrets")
                .valueStream()
                .map(entry -> entry.path("name").asString(""));
    }

    private static boolean hasSameTemplate(ObjectNode manifest, ObjectNode before) {
        return annotation(manifest, Annotations.TEMPLATE_GENERATION)
                .equals(annotation(before, Annotations.TEMPLATE_GENERATION));
    }

    private static int replicas(ObjectNode manifest) {
        return manifest.at("/spec/replicas").asInt(1);
    }

    private static String annotation(ObjectNode manifest, String key) {
        return manifest.at("/metadata/annotations").path(key).asString("");
    }

    private static void annotate(ObjectNode manifest, String key, String value) {
        if (!value.isEmpty()) {
            manifest.withObject("/metadata/annotations").put(key, value);
        }
    }
}
