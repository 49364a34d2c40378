package dev.flotilla.api.core;

import tools.jackson.databind.JsonNode;

/** A kind at one API version. */
public record Gvk(String apiVersion, String kind) {
    public static Gvk of(JsonNode object) {
        return new Gvk(
                object.path("apiVersion").asString(""), object.path("kind").asString(""));
    }

    /** Empty for the core group. */
    public String group() {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    public String version() {
        return apiVersion.substring(apiVersion.indexOf('/') + 1);
    }

    /** What stays the same from one API version to the next, as in {@code Deployment.apps}. */
    public String groupKind() {
        return kind + "." + group();
    }

    @Override
    public String toString() {
        return apiVersion + " " + kind;
    }
}
