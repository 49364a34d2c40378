package dev.flotilla.render;

import dev.flotilla.api.policy.Overriders;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A container image reference. An absent part is empty; no default registry or tag is assumed. */
record ImageName(String registry, String repository, String tag, String digest) {
    private static final Pattern TAG = Pattern.compile("\\w[\\w.-]{0,127}");
    private static final Pattern DIGEST = Pattern.compile("[A-Za-z][A-Za-z0-9+._-]*:[0-9a-fA-F]{32,}");
    private static final Pattern REFERENCE = Pattern.compile(
            "(?:(?<registry>localhost|(?=[^/]*[.:])(?![.:_-])[\\w.:\\[\\]-]+)/)?(?<repository>[A-Za-z0-9][\\w./-]*)(?<=[A-Za-z0-9])"
                    + "(?::(?<tag>" + TAG.pattern() + "))?(?:@(?<digest>" + DIGEST.pattern() + "))?");

    static ImageName parse(String text) {
        Matcher parts = REFERENCE.matcher(text);
        if (!parts.matches()) {
            throw new RenderException("the image to change is not a valid image reference");
        }
        return new ImageName(
                Objects.requireNonNullElse(parts.group("registry"), ""),
                parts.group("repository"),
                Objects.requireNonNullElse(parts.group("tag"), ""),
                Objects.requireNonNullElse(parts.group("digest"), ""));
    }

    ImageName with(Overriders.Image change) {
        return switch (change.component()) {
            case REGISTRY -> new ImageName(edit(registry, change), repository, tag, digest);
            case REPOSITORY -> new ImageName(registry, edit(repository, change), tag, digest);
            case TAG -> withVersion(edit(tag.isEmpty() ? digest : tag, change));
        };
    }

    /** A new tag drops the digest, which would otherwise go on deciding what is pulled. */
    private ImageName withVersion(String version) {
        if (version.isEmpty() || TAG.matcher(version).matches()) {
            return new ImageName(registry, repository, version, "");
        }
        // Karmada ignores anything else, so that a suffix for tags passes over images that are pinned by digest.
        return DIGEST.matcher(version).matches() ? new ImageName(registry, repository, "", version) : this;
    }

    private static String edit(String part, Overriders.Image change) {
        return switch (change.operator()) {
            case ADD -> part + change.value();
            case REPLACE -> change.value();
            case REMOVE -> "";
        };
    }

    @Override
    public String toString() {
        return (registry.isEmpty() ? "" : registry + "/")
                + repository
                + (tag.isEmpty() ? "" : ":" + tag)
                + (digest.isEmpty() ? "" : "@" + digest);
    }
}
