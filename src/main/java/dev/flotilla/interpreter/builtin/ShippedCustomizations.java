package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.Customization;
import dev.flotilla.api.Gvk;
import dev.flotilla.api.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The customizations in the jar: {@code interpreters/<group>/<Kind>.yaml}, each read when first asked for. */
public final class ShippedCustomizations {
    /** Lists further API versions, separated by commas, that a file's scripts serve as they do its target's. */
    static final String OTHER_VERSIONS = "flotilla.dev/other-versions";

    private static final Pattern FILE = Pattern.compile("[a-z0-9][a-z0-9.-]*/[A-Za-z0-9]+");
    private static final Map<Gvk, Optional<Customization>> LOADED = new ConcurrentHashMap<>();

    private ShippedCustomizations() {}

    public static Optional<Customization> forKind(Gvk kind) {
        return LOADED.computeIfAbsent(kind, ShippedCustomizations::load);
    }

    private static Optional<Customization> load(Gvk kind) {
        String file = kind.group() + "/" + kind.kind();
        if (!FILE.matcher(file).matches()) {
            return Optional.empty();
        }
        try (InputStream yaml = ShippedCustomizations.class.getResourceAsStream("/interpreters/" + file + ".yaml")) {
            return yaml == null
                    ? Optional.empty()
                    : aimedAt(kind, Json.read(YAMLMapper.shared().readTree(yaml), Customization.class));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    private static Optional<Customization> aimedAt(Gvk kind, Customization shipped) {
        List<String> others =
                List.of(shipped.metadata().annotation(OTHER_VERSIONS).split(",", -1));
        if (!shipped.spec().target().gvk().equals(kind) && !others.contains(kind.version())) {
            return Optional.empty();
        }
        var target = new Customization.Target(kind.apiVersion(), kind.kind());
        return Optional.of(new Customization(
                shipped.metadata(),
                new Customization.Spec(target, shipped.spec().customizations())));
    }
}
