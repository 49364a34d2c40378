package dev.flotilla.api.core;

/** A kind, and where an API server serves it. */
public record ResourceType(Gvk gvk, String plural, boolean namespaced) {
    public static ResourceType namespaced(String apiVersion, String kind, String plural) {
        return new ResourceType(new Gvk(apiVersion, kind), plural, true);
    }

    public static ResourceType clusterScoped(String apiVersion, String kind, String plural) {
        return new ResourceType(new Gvk(apiVersion, kind), plural, false);
    }

    /** As kubectl writes it: {@code deployments.apps}. */
    public String qualifiedName() {
        return gvk.group().isEmpty() ? plural : plural + "." + gvk.group();
    }
}
