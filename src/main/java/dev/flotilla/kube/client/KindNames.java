package dev.flotilla.kube.client;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ResourceType;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a kind as kubectl does: by its name, plural or short name, each with or without the group. */
public final class KindNames {
    private KindNames() {}

    /** Where several groups have the name, the core group goes first. */
    public static Optional<ResourceType> resolve(Collection<Discovery.Served> kinds, String typed) {
        return kinds.stream()
                .filter(served -> names(served).anyMatch(typed::equalsIgnoreCase))
                .map(Discovery.Served::type)
                .min(Comparator.comparing(type -> !type.gvk().group().isEmpty()));
    }

    private static Stream<String> names(Discovery.Served served) {
        Gvk kind = served.type().gvk();
        return Stream.concat(Stream.of(kind.kind(), served.type().plural()), served.shortNames().stream())
                .flatMap(name -> Stream.of(name, name + "." + kind.group()));
    }
}
