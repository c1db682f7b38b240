import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from "@aws-sdk/client-s3";
import { PolysealError } from "@polyseal/primitives";
import { Outage } from "./outage.ts";

/** How long S3 may take to answer once it has all of a request. */
const ANSWER_TIMEOUT = 60_000;
/** A body up to this size is gathered first, which lets the SDK send it again by itself. */
const SMALL_BODY = 128 * 1024;

const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;

/** The objects under one prefix of an S3 bucket, reached as the usual `AWS_*` variables say. Fails with an `Outage`. */
export class Bucket {
  readonly url: string;
  readonly #client: S3Client;
  readonly #name: string;
  readonly #prefix: string;

  constructor(url: string) {
    const [name = "", ...path] = url.slice("s3://".length).split("/").filter(Boolean);
    const { env } = process;
    this.url = url;
    this.#name = name;
    this.#prefix = path.map((part) => `${part}/`).join("");
    // Its notice about Node's next versions is not JSON, and would break the log.
    env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
    this.#client = new S3Client({
      region: env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1",
      // Services other than Amazon's seldom have a host name for each bucket, or its newer checksums.
      forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      // A transfer holds its socket for as long as its client takes, so slow clients must not use up a pool.
      requestHandler: {
        connectionTimeout: 10_000,
        httpAgent: { maxSockets: Infinity },
        httpsAgent: { maxSockets: Infinity },
      },
      logger: { debug() {}, info() {}, warn() {}, error() {} },
    });
  }

  #failure(error: unknown): Error {
    if (statusOf(error) === 507) return new PolysealError("quota-exceeded", "The server's disk is full.");
    const { message, code } = error as NodeJS.ErrnoException;
    return new Outage(`Could not use ${this.url}: ${message || code}`, { cause: error });
  }

  #at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#name, Key: this.#prefix + key };
  }

  /** Another instance may have made it, or the keys may not allow it. If it is still missing, the next call says so. */
  async tryToCreate(): Promise<void> {
    const abortSignal = AbortSignal.timeout(ANSWER_TIMEOUT);
    await this.#client.send(new CreateBucketCommand({ Bucket: this.#name }), { abortSignal }).catch(() => undefined);
  }

  /** Fails as `body` does, if it does. */
  async put(key: string, length: number, body: AsyncIterable<Uint8Array>): Promise<void> {
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let broken: unknown;
    // The SDK does not watch a body for errors, and would wait for the rest of it for ever.
    async function* watched(): AsyncGenerator<Uint8Array> {
      try {
        for await (const bytes of body) {
          clearTimeout(timer);
          timer = setTimeout(() => controller.abort(), 2 * ANSWER_TIMEOUT).unref();
          yield bytes;
        }
      } catch (error) {
        broken = error;
        controller.abort();
      }
    }
    const Body = length <= SMALL_BODY ? await buffer(watched()) : Readable.from(watched(), { objectMode: false });
    try {
      controller.signal.throwIfAborted();
      const command = new PutObjectCommand({ ...this.#at(key), ContentLength: length, Body });
      await this.#client.send(command, { abortSignal: controller.signal });
    } catch (error) {
      controller.abort();
      throw broken ?? this.#failure(error);
    } finally {
      clearTimeout(timer);
      if (Body instanceof Readable) Body.destroy();
    }
  }

  /** Undefined if there is no such object, or no such range in it. `size` is that of the whole object. */
  async get(
    key: string,
    range?: { start: number; end: number },
  ): Promise<{ size: number; body: Readable } | undefined> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), ANSWER_TIMEOUT);
    try {
      const command = new GetObjectCommand({
        ...this.#at(key),
        Range: range && `bytes=${range.start}-${range.end - 1}`,
      });
      const { Body, ContentRange, ContentLength } = await this.#client.send(command, {
        abortSignal: controller.signal,
      });
      return { size: Number(ContentRange?.split("/")[1] ?? ContentLength), body: Body as Readable };
    } catch (error) {
      if (statusOf(error) === 404 || statusOf(error) === 416) return undefined;
      throw this.#failure(error);
    } finally {
      clearTimeout(timer);
    }
  }

  async text(key: string): Promise<string | undefined> {
    const object = await this.get(key);
    return object && text(object.body);
  }

  async delete(key: string): Promise<void> {
    await this.#client
      .send(new DeleteObjectCommand(this.#at(key)), { abortSignal: AbortSignal.timeout(ANSWER_TIMEOUT) })
      .catch((error: unknown) => Promise.reject(this.#failure(error)));
  }

  /** Only what is directly under the prefix: another store may have a longer one. */
  async *list(): AsyncGenerator<{ key: string; modified: number }[]> {
    const query = { Bucket: this.#name, Prefix: this.#prefix, Delimiter: "/" };
    try {
      for await (const { Contents = [] } of paginateListObjectsV2({ client: this.#client }, query)) {
        yield Contents.map(({ Key = "", LastModified }) => ({
          key: Key.slice(this.#prefix.length),
          modified: LastModified?.getTime() ?? Infinity,
        }));
      }
    } catch (error) {
      if (statusOf(error) !== 404) throw this.#failure(error);
    }
  }

  close(): void {
    this.#client.destroy();
  }
}
