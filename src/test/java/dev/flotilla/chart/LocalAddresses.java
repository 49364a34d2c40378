package dev.flotilla.chart;

import dev.flotilla.sandbox.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Gives each port of a pod or a Service a free port on loopback. A workload's pods are NAME-0, NAME-1 and so on. */
final class LocalAddresses implements AutoCloseable {
    private static final Pattern OWN_PORT = Pattern.compile("(127\\.0\\.0\\.1:|port=)(\\d+)");
    private static final Pattern POD = Pattern.compile(".*-\\d+");

    private final Pattern service;
    private final Balancer balancer = new Balancer();
    private final Map<String, Integer> ports = new ConcurrentHashMap<>();
    private final Set<String> ready = ConcurrentHashMap.newKeySet();

    LocalAddresses(String namespace) {
        service = Pattern.compile("([a-z0-9-]+)\\." + Pattern.quote(namespace) + "\\.svc:(\\d+)");
    }

    /** The local port of a pod's port, or of a Service's. */
    int port(String name, int port) {
        return ports.computeIfAbsent(
                name + ":" + port,
                unknown -> POD.matcher(name).matches() ? free() : balancer.serve(() -> readyPorts(name, port)));
    }

    void setReady(String pod, boolean isReady) {
        if (isReady) {
            ready.add(pod);
        } else {
            ready.remove(pod);
        }
    }

    /** Replaces the addresses in a pod's argument or file. Each Service that is named is passed to {@code onService}. */
    String localized(String pod, String text, Consumer<String> onService) {
        String local = OWN_PORT.matcher(text.replace("0.0.0.0", Sandbox.LOOPBACK))
                .replaceAll(match -> match.group(1) + port(pod, Integer.parseInt(match.group(2))));
        return service.matcher(local).replaceAll(match -> {
            onService.accept(match.group(1));
            return Sandbox.LOOPBACK + ":" + port(match.group(1), Integer.parseInt(match.group(2)));
        });
    }

    @Override
    public void close() {
        balancer.close();
    }

    private List<Integer> readyPorts(String name, int port) {
        return ready.stream()
                .filter(pod -> pod.matches(name + "-\\d+"))
                .sorted()
                .map(pod -> ports.get(pod + ":" + port))
                .toList();
    }

    private int free() {
        while (true) {
            try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (!ports.containsValue(probe.getLocalPort())) {
                    return probe.getLocalPort();
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
