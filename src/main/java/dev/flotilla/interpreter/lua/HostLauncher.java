package dev.flotilla.interpreter.lua;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Starts a {@link LuaHost}. Its class path is one small jar, copied together from this class loader's resources, so it
 * does not matter how the application itself is packaged.
 */
final class HostLauncher {
    /** One resource from each library that the child needs. */
    private static final List<String> LIBRARIES = List.of(
            "party/iroiro/luajava/Lua.class",
            "party/iroiro/luajava/lua51/Lua51.class",
            "com/badlogic/gdx/utils/SharedLibraryLoader.class",
            "liblua5164.so");

    /** Those libraries' own. In the application's jar they lie among all others. */
    private static final List<String> PACKAGES = List.of("party/iroiro/", "com/badlogic/");

    /** The child runs almost no Java, so it gets no compiler and hardly a heap. Standard output is for frames only. */
    private static final List<String> JVM_OPTIONS = List.of(
            "-Xint",
            "-Xms4m",
            "-Xmx16m",
            "-Xss1m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:+DisableAttachMechanism",
            "-XX:+SuppressFatalErrorMessage",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "--enable-native-access=ALL-UNNAMED");

    private static final Path SHELL = Path.of("/bin/sh");
    private static final int JVM_ALLOWANCE_MIB = 128;

    /** The kernel's ceiling, should a script allocate faster than the watchdog looks. A core file could hold Secrets. */
    private static final String UNDER_LIMITS =
            "ulimit -c 0; ulimit -d " + (LuaHost.MEMORY_LIMIT_MIB + JVM_ALLOWANCE_MIB) * 1024 + "; exec \"$@\"";

    private HostLauncher() {}

    /** The child needs {@code scratch}, an empty private directory, only until it has said hello. */
    static Process start(Path scratch) throws IOException {
        return start(scratch, SHELL);
    }

    static Process start(Path scratch, Path shell) throws IOException {
        if (!Files.isExecutable(shell)) {
            throw new IOException("Lua needs " + shell + " to limit the memory of its process");
        }
        Path jar = scratch.resolve("lua-host.jar");
        writeJar(jar);
        var command = new ArrayList<>(List.of(shell.toString(), "-c", UNDER_LIMITS, "flotilla-lua"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(List.of("-Djava.io.tmpdir=" + scratch, "-cp", jar.toString(), LuaHost.class.getName()));
        var builder = new ProcessBuilder(command);
        builder.environment().clear();
        builder.environment().putAll(Map.of("TZ", "UTC", "LC_CTYPE", "C.UTF-8", "MALLOC_ARENA_MAX", "1"));
        return builder.start();
    }

    private static void writeJar(Path path) throws IOException {
        String folder = LuaHost.class.getPackageName().replace('.', '/') + "/";
        String nativeSuffix = System.mapLibraryName("").replaceFirst("^lib", "");
        try (var jar = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
            jar.setLevel(Deflater.NO_COMPRESSION);
            for (String name : List.of("LuaHost.class", "Frame.class", LuaHost.DRIVER)) {
                copy(folder + name, resource(folder + name).openStream(), jar);
            }
            var copied = new HashSet<String>();
            for (String marker : LIBRARIES) {
                // The connection's cache owns this file, so it stays open.
                JarFile library = ((JarURLConnection) resource(marker).openConnection()).getJarFile();
                for (JarEntry entry : Collections.list(library.entries())) {
                    String name = entry.getName();
                    boolean needed = name.endsWith(".class")
                            ? PACKAGES.stream().anyMatch(name::startsWith)
                            : name.endsWith(nativeSuffix) && name.contains("lua51");
                    if (needed && copied.add(name)) {
                        copy(name, library.getInputStream(entry), jar);
                    }
                }
            }
        }
    }

    private static void copy(String name, InputStream content, ZipOutputStream jar) throws IOException {
        try (content) {
            jar.putNextEntry(new ZipEntry(name));
            content.transferTo(jar);
        }
    }

    private static URL resource(String name) {
        return Objects.requireNonNull(HostLauncher.class.getResource("/" + name), name);
    }
}
