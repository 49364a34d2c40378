package dev.flotilla.crd;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.ResourceType;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;

/**
 * What a CRD says beyond the schema of its record. It has a status subresource if the record has a status.
 *
 * @param lean whether the control plane writes the kind in bulk, so that the hub must check only its shape
 */
@RecordBuilder
record Shell(
        ResourceType type,
        Class<? extends ApiObject> model,
        String description,
        List<String> shortNames,
        List<String> categories,
        List<Column> columns,
        boolean lean)
        implements ShellBuilder.With {
    record Column(String name, String type, String jsonPath) {
        static Column text(String name, String jsonPath) {
            return new Column(name, "string", jsonPath);
        }

        static Column condition(String name, String conditionType) {
            return text(name, ".status.conditions[?(@.type==\"" + conditionType + "\")].status");
        }

        static Column age(String name) {
            return new Column(name, "date", ".metadata.creationTimestamp");
        }
    }

    static Shell of(ResourceType type, Class<? extends ApiObject> model, String description) {
        return new Shell(type, model, description, List.of(), List.of(), List.of(), false);
    }

    /** Shown by {@code kubectl get karmada-io}. */
    Shell listed(String... itsShortNames) {
        return withCategories(List.of("karmada-io")).withShortNames(List.of(itsShortNames));
    }

    Shell showing(Column... itsColumns) {
        return withColumns(List.of(itsColumns));
    }
}
