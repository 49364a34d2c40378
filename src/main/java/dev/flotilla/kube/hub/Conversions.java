package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Unstructured;
import java.util.List;

/** A template in the other versions of its kind. */
public interface Conversions {
    /** Without a hub to ask, a kind's versions are taken to differ in name only, as a CRD's do by default. */
    Conversions OFFLINE = new Conversions() {
        @Override
        public List<String> versionsOf(Gvk kind) {
            return List.of();
        }

        @Override
        public Unstructured at(Unstructured template, String apiVersion) {
            return template.gvk().apiVersion().equals(apiVersion)
                    ? template
                    : Unstructured.of(template.tree().put("apiVersion", apiVersion));
        }
    };

    /** The API versions that the hub serves, the preferred one first; empty if they are not known. */
    List<String> versionsOf(Gvk kind);

    /**
     * The template as the hub serves it in that version.
     *
     * @throws NotReadyException if it has changed meanwhile
     */
    Unstructured at(Unstructured template, String apiVersion);
}
