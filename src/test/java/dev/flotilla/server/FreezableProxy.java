package dev.flotilla.server;

import dev.flotilla.kube.runtime.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP relay on loopback. Connections that are open during a freeze stay open, and never carry a byte again. */
final class FreezableProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("proxy"));
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Set<Socket> dead = ConcurrentHashMap.newKeySet();
    private volatile boolean frozen;

    FreezableProxy(int targetPort) throws IOException {
        var unused = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                var server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
                sockets.addAll(List.of(client, server));
                if (frozen) {
                    dead.addAll(List.of(client, server));
                }
                threads.execute(() -> relay(client, server));
                threads.execute(() -> relay(server, client));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void freeze() {
        frozen = true;
        dead.addAll(sockets);
    }

    void thaw() {
        frozen = false;
    }

    private void relay(Socket from, Socket to) {
        byte[] buffer = new byte[16_384];
        try (from) {
            for (int count = from.getInputStream().read(buffer);
                    count > 0;
                    count = from.getInputStream().read(buffer)) {
                if (!dead.contains(from)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException closed) {
            dead.add(to);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
