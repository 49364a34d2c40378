package dev.flotilla.gateway;

import dev.flotilla.kube.runtime.Threads;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.spdy.DefaultSpdyDataFrame;
import io.netty.handler.codec.spdy.DefaultSpdySynReplyFrame;
import io.netty.handler.codec.spdy.SpdyDataFrame;
import io.netty.handler.codec.spdy.SpdyFrameCodec;
import io.netty.handler.codec.spdy.SpdySynStreamFrame;
import io.netty.handler.codec.spdy.SpdyVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;

/**
 * Stands in for a kubelet, on loopback. Every command is {@code cat}, and every port echoes. The container {@code flood}
 * instead writes {@link #FLOOD_BYTES} as fast as they are taken, and hangs up.
 */
final class Kubelet implements AutoCloseable {
    static final long FLOOD_BYTES = 96L << 20;

    private static final int PIECE_BYTES = 32 * 1024;

    /** How much of the latest flood has been taken. */
    final AtomicLong flooded = new AtomicLong();

    /** Request lines. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    final AtomicInteger open = new AtomicInteger();

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("kubelet"));

    Kubelet(SSLContext tls) throws IOException {
        listener = tls.getServerSocketFactory().createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.execute(() -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    threads.execute(() -> serve(socket));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Reads no byte beyond the head of a request or a reply. */
    static String readHead(InputStream in) throws IOException {
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("it ended after: " + head);
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private void serve(Socket socket) {
        open.incrementAndGet();
        try (socket) {
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            String line = readHead(in).lines().findFirst().orElseThrow();
            requests.add(line);
            boolean logs = line.contains("/containerLogs/");
            String protocol = line.contains("/portForward/") ? "portforward.k8s.io" : "v4.channel.k8s.io";
            write(
                    out,
                    logs
                            ? "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"
                            : "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: "
                                    + protocol + "\r\n\r\n");
            if (line.contains("/flood")) {
                flood(out);
            } else if (logs) {
                write(out, "the first line\n");
                in.transferTo(OutputStream.nullOutputStream());
            } else {
                echo(in, out);
            }
        } catch (IOException hungUp) {
            // Any caller may.
        } finally {
            open.decrementAndGet();
        }
    }

    private void flood(OutputStream out) throws IOException {
        var piece = new byte[PIECE_BYTES];
        for (flooded.set(0); flooded.get() < FLOOD_BYTES; flooded.addAndGet(PIECE_BYTES)) {
            out.write(piece);
        }
    }

    private static void echo(InputStream in, OutputStream out) throws IOException {
        var spdy = new EmbeddedChannel(new SpdyFrameCodec(SpdyVersion.SPDY_3_1));
        var streams = new HashMap<String, Integer>();
        var bytes = new byte[PIECE_BYTES];
        for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
            spdy.writeInbound(Unpooled.copiedBuffer(bytes, 0, count));
            for (Object frame = spdy.readInbound(); frame != null; frame = spdy.readInbound()) {
                answer(frame, streams).forEach(spdy::writeOutbound);
            }
            for (ByteBuf encoded = spdy.readOutbound(); encoded != null; encoded = spdy.readOutbound()) {
                out.write(ByteBufUtil.getBytes(encoded));
                encoded.release();
            }
        }
    }

    /** @param streams their ids by type */
    private static List<Object> answer(Object frame, Map<String, Integer> streams) {
        if (frame instanceof SpdySynStreamFrame opened) {
            streams.put(opened.headers().getAsString("streamtype"), opened.streamId());
            var accepted = new DefaultSpdySynReplyFrame(opened.streamId());
            // For no headers Netty writes no block at all, which Go cannot read.
            accepted.headers().add("server", "stand-in");
            return List.of(accepted);
        }
        if (!(frame instanceof SpdyDataFrame data)
                || data.streamId() != streams.getOrDefault("stdin", streams.getOrDefault("data", 0))) {
            return List.of();
        }
        var replies = new ArrayList<Object>();
        replies.add(new DefaultSpdyDataFrame(streams.getOrDefault("stdout", data.streamId()), data.content()));
        if (data.isLast()) {
            streams.values().forEach(id -> replies.add(new DefaultSpdyDataFrame(id).setLast(true)));
        }
        return replies;
    }

    private static void write(OutputStream out, String text) throws IOException {
        out.write(text.getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
