package dev.flotilla.admin.security;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.json.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Gives every failure as RFC 9457 problem details. */
@RestControllerAdvice
final class ProblemReplies extends ResponseEntityExceptionHandler {
    /** For filters, which run outside Spring MVC. */
    static void write(HttpServletResponse response, HttpStatus status, String detail) throws IOException {
        response.setStatus(status.value());
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.getOutputStream()
                .write(Json.bytes(Json.object()
                        .put("title", status.getReasonPhrase())
                        .put("status", status.value())
                        .put("detail", detail)));
    }

    @ExceptionHandler({ReviewUnavailableException.class, NotReadyException.class})
    ProblemDetail unavailable(RuntimeException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, failure.getMessage());
    }

    /** The hub's 401 or 403 is about Flotilla's own user, and so not the caller's to correct. */
    @ExceptionHandler
    ProblemDetail fromHub(ApiException failure) {
        HttpStatus status = failure.serverTrouble()
                ? HttpStatus.SERVICE_UNAVAILABLE
                : failure.notFound() || failure.conflict()
                        ? HttpStatus.valueOf(failure.code())
                        : HttpStatus.BAD_GATEWAY;
        return ProblemDetail.forStatusAndDetail(status, failure.getMessage());
    }

    /** Its message could be about anyone's object. */
    @ExceptionHandler
    ProblemDetail unexpected(RuntimeException failure) {
        logger.error("an admin request failed", failure);
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.INTERNAL_SERVER_ERROR, "The request failed; Flotilla's log says why.");
    }
}
