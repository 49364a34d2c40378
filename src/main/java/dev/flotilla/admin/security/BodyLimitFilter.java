package dev.flotilla.admin.security;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.server.ResponseStatusException;

/** Refuses a body that is declared too large before any of it is read. */
public final class BodyLimitFilter extends OncePerRequestFilter {
    public static final int MOST_BYTES = 1 << 20;

    private static final String TOO_LARGE = "The body is larger than the limit of 1 MiB.";

    /** The only way in which a body is read. It stops at the limit, since a chunked body declares no length. */
    public static byte[] read(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(MOST_BYTES + 1);
        if (body.length > MOST_BYTES) {
            throw new ResponseStatusException(HttpStatus.CONTENT_TOO_LARGE, TOO_LARGE);
        }
        return body;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (request.getContentLengthLong() > MOST_BYTES) {
            ProblemReplies.write(response, HttpStatus.CONTENT_TOO_LARGE, TOO_LARGE);
        } else {
            chain.doFilter(request, response);
        }
    }
}
