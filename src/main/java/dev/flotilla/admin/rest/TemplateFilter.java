package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ObjectId;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The query parameters that narrow a list of templates. An absent one narrows nothing. */
record TemplateFilter(
        @Nullable String namespace,
        @Nullable String kind,
        @Nullable String search) {
    String namespaceOrAll() {
        return Objects.requireNonNullElse(namespace, "");
    }

    /** Each word of the search must occur in "kind namespace/name", in any case. */
    Predicate<ObjectId> matcher() {
        String inNamespace = namespaceOrAll();
        String ofKind = Objects.requireNonNullElse(kind, "");
        List<String> words = Pattern.compile("\\s+")
                .splitAsStream(Objects.requireNonNullElse(search, "").toLowerCase(Locale.ROOT))
                .filter(word -> !word.isEmpty())
                .toList();
        return id -> (inNamespace.isEmpty() || inNamespace.equals(id.namespace()))
                && (ofKind.isEmpty() || ofKind.equalsIgnoreCase(id.kind()))
                && (words.isEmpty() || words.stream().allMatch(id.toString().toLowerCase(Locale.ROOT)::contains));
    }
}
