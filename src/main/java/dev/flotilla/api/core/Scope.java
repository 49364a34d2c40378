package dev.flotilla.api.core;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Which objects on the hub may be propagated at all. */
public final class Scope {
    public static final List<String> DEFAULT_SKIPPED_NAMESPACES = List.of("kube-.*");
    public static final Scope DEFAULT = new Scope("", DEFAULT_SKIPPED_NAMESPACES);

    private static final String NEVER_CLAIMED =
            "cluster.karmada.io;policy.karmada.io;work.karmada.io;config.karmada.io;"
                    + "flotilla.dev;networking.karmada.io;autoscaling.karmada.io;remedy.karmada.io;apps.karmada.io;events.k8s.io;v1/Event;coordination.k8s.io/v1";
    private static final ObjectId HUB_AUTHENTICATION =
            new ObjectId("v1", "ConfigMap", "kube-system", "extension-apiserver-authentication");

    /** Entries of the forms {@code group}, {@code apiVersion} and {@code apiVersion/Kind}. */
    private final Set<String> skippedApis = new HashSet<>();

    private final List<Pattern> skippedNamespaces;

    /**
     * @param skippedApis {@code ;}-separated {@code group}, {@code group/version} or {@code apiVersion/Kind,Kind}
     * @param skippedNamespaces regular expressions for whole names
     */
    public Scope(String skippedApis, List<String> skippedNamespaces) {
        for (String entry : (NEVER_CLAIMED + ";" + skippedApis).split(";", -1)) {
            int prefix = entry.lastIndexOf('/') + 1;
            for (String last : entry.substring(prefix).split(",", -1)) {
                this.skippedApis.add(entry.substring(0, prefix).strip() + last.strip());
            }
        }
        this.skippedApis.remove("");
        this.skippedNamespaces =
                skippedNamespaces.stream().map(Pattern::compile).toList();
    }

    public boolean includes(Gvk kind) {
        return !skippedApis.contains(kind.group())
                && !skippedApis.contains(kind.apiVersion())
                && !skippedApis.contains(kind.apiVersion() + "/" + kind.kind());
    }

    public boolean includesNamespace(String namespace) {
        return !Names.isReserved(namespace)
                && skippedNamespaces.stream()
                        .noneMatch(skipped -> skipped.matcher(namespace).matches());
    }

    /** Whether a policy may claim the object. */
    public boolean includes(Unstructured object) {
        String namespace = object.key().namespace();
        return includes(object.gvk())
                && (namespace.isEmpty() || includesNamespace(namespace))
                && object.metadata().label(Labels.CLAIMED_BY).isEmpty()
                && !object.id().equals(HUB_AUTHENTICATION);
    }

    /** Whether a hub Namespace goes to every member without a policy. */
    public boolean propagatesByItself(Unstructured namespace) {
        return !namespace.name().equals("default")
                && includesNamespace(namespace.name())
                && !namespace.metadata().label(Labels.SKIP_NAMESPACE).equalsIgnoreCase("true");
    }
}
