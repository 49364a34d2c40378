package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The query parameters that narrow a list of templates. An absent one narrows nothing. */
record TemplateFilter(
        @Nullable String namespace,
        @Nullable String kind,
        @Nullable String search,
        @Nullable String namespacePart,
        @Nullable String kindPart) {

    String namespaceOrAll() {
        return Objects.requireNonNullElse(namespace, "");
    }

    /** What matches, and the caller may see. It refuses a caller who may see no placements there. */
    Predicate<ObjectId> within(View view) {
        view.requirePlacements(namespaceOrAll());
        return matcher(view::resolve).and(view::sees);
    }

    /**
     * Each word of the search must occur in "kind namespace/name", in any case.
     *
     * @param kinds finds a kind by its plural or short name
     */
    Predicate<ObjectId> matcher(Function<String, Optional<ResourceType>> kinds) {
        String inNamespace = namespaceOrAll();
        String ofKind = Objects.requireNonNullElse(kind, "");
        String ofNamespace = lower(namespacePart);
        String inKind = lower(kindPart);
        String named = inKind.isEmpty()
                ? ""
                : kinds.apply(inKind).map(type -> type.gvk().kind()).orElse("");
        List<String> words = Pattern.compile("\\s+")
                .splitAsStream(lower(search))
                .filter(word -> !word.isEmpty())
                .toList();
        return id -> (inNamespace.isEmpty() || inNamespace.equals(id.namespace()))
                && (ofKind.isEmpty() || ofKind.equalsIgnoreCase(id.kind()))
                && id.namespace().contains(ofNamespace)
                && (inKind.isEmpty()
                        || id.kind().equals(named)
                        || lower(id.kind()).contains(inKind))
                && (words.isEmpty() || words.stream().allMatch(lower(id.toString())::contains));
    }

    private static String lower(@Nullable String text) {
        return text == null ? "" : text.toLowerCase(Locale.ROOT);
    }
}
