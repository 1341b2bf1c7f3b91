import type { LitellmFile } from '../input/read-file';
import { isOn, type Section } from '../input/section';
import { isMapping, joined, namesOf, textOf, type Mapping, type Text } from '../input/values';

/** The callbacks that `Exports` maps, or else explains. */
export const EXPORT_CALLBACK = /^(?:langfuse(?:_otel)?|otel|s3(?:_v2)?)$/;

const CAPTURE = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT';
const ONLY_SOME_TEAMS =
  'prompts and responses are exported only for teams with log_content, and not for every team as in LiteLLM';
const PROTOCOLS: Readonly<Record<string, string>> = {
  otlp_http: 'http/protobuf',
  'http/protobuf': 'http/protobuf',
  'http/json': 'http/json',
  otlp_grpc: 'grpc',
  grpc: 'grpc',
};

interface Callback {
  readonly name: string;
  readonly where: string;
  readonly seesFailures: boolean;
}

/** Maps LiteLLM's logging callbacks and its Slack alerting. No content is exported that LiteLLM's settings withheld. */
export class Exports {
  /** The sections that were opened here, whose unread keys need a warning. */
  readonly sections: Section[] = [];
  private readonly hidesContent: boolean;
  private hidesFailures = false;

  constructor(private readonly file: LitellmFile) {
    this.hidesContent = file.litellm.flag('turn_off_message_logging') ?? false;
  }

  read(): Mapping {
    const settings = { ...this.langfuse(), ...this.otel(), ...this.s3(), ...this.slack() };
    return { ...settings, export_failed_content: this.hidesFailures ? false : undefined };
  }

  private langfuse(): Mapping {
    const { variables, notices, keepsUnset } = this.file;
    const callback = this.find('langfuse', 'langfuse_otel');
    if (callback === undefined || this.isOverridden(callback.where, 'SLUICE_LANGFUSE_URL')) return {};
    const [publicKey, secretKey] = [this.variable('LANGFUSE_PUBLIC_KEY'), this.variable('LANGFUSE_SECRET_KEY')];
    if (publicKey === undefined || secretKey === undefined) {
      notices.notApplied(callback.where, 'LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY are not both set');
      return {};
    }
    const isOtel = callback.name === 'langfuse_otel';
    const given = variables.first(...(isOtel ? ['LANGFUSE_OTEL_HOST'] : []), 'LANGFUSE_HOST');
    // An import may run without the server's variables, and must not then turn a private Langfuse into the hosted one.
    const host =
      given ?? (keepsUnset ? variables.get('LANGFUSE_HOST') : `https://${isOtel ? 'us.' : ''}cloud.langfuse.com`);
    return {
      langfuse_url: textOf(host)?.includes('://') === false ? joined('https://', host) : host,
      langfuse_public_key: publicKey,
      langfuse_secret_key: secretKey,
      langfuse_content: this.sendsContent(callback, isOtel && this.otelHidesContent()),
    };
  }

  /** A collector may already be receiving spans without content, so only the operator's variable adds content. */
  private otel(): Mapping {
    const { variables, notices } = this.file;
    const callback = this.find('otel');
    const content = { otlp_content: this.hidesContent || this.otelLoggingIsOff() ? false : undefined };
    if (callback === undefined) return content;
    const exporter = textOf(variables.first('OTEL_EXPORTER')) ?? 'otlp_http';
    const protocol = Object.hasOwn(PROTOCOLS, exporter) ? PROTOCOLS[exporter] : undefined;
    const endpoint = protocol && variables.first('OTEL_ENDPOINT');
    const standard = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT', 'SLUICE_OTLP_ENDPOINT'];
    if (endpoint === undefined && !standard.some((name) => variables.environment[name]))
      notices.notApplied(callback.where, 'no OTLP collector is named. Set OTEL_EXPORTER_OTLP_ENDPOINT');
    else if (content.otlp_content === undefined && !this.otelHidesContent()) {
      if (variables.environment[CAPTURE]) this.sendsContent(callback, false);
      else
        notices.add(
          callback.where,
          `spans have no prompts or responses until you set ${CAPTURE}=SPAN_ONLY, and log_content on each team`,
        );
    }
    return {
      ...content,
      otlp_endpoint: endpoint,
      otlp_protocol: protocol === 'http/protobuf' ? undefined : protocol,
      otlp_headers: variables.first('OTEL_HEADERS'),
    };
  }

  private s3(): Mapping {
    const { litellm, notices } = this.file;
    const callback = this.find('s3', 's3_v2');
    if (callback === undefined || this.isOverridden(callback.where, 'SLUICE_S3_URL')) return {};
    const params = litellm.section('s3_callback_params');
    const text = (key: string): Text | undefined => this.usable(params.text(`s3_${key}`));
    const [bucket, path] = [text('bucket_name'), text('path')];
    if (bucket === undefined) {
      notices.notApplied(callback.where, `${params.at('s3_bucket_name')} is not set`);
      return {};
    }
    this.sections.push(params);
    notices.add(callback.where, "the objects have Sluice's names and fields, and not LiteLLM's. See docs/exports.md");
    const filters = ['s3_log_prompts_only', 's3_strip_base64_files'].filter((key) => isOn(params.take(key)));
    for (const key of filters)
      notices.add(params.at(key), 'Sluice cannot export only a part of the content, so it exports none');
    return {
      s3_url: joined('s3://', bucket, ...(path === undefined ? [] : ['/', path])),
      s3_endpoint: text('endpoint_url'),
      s3_region: text('region_name') ?? this.file.variables.first('AWS_REGION_NAME'),
      s3_path_style: params.flag('s3_use_virtual_hosted_style') ? false : undefined,
      s3_access_key_id: text('aws_access_key_id'),
      s3_secret_access_key: text('aws_secret_access_key'),
      s3_session_token: text('aws_session_token'),
      s3_profile: text('aws_profile_name'),
      s3_role_arn: text('aws_role_name'),
      s3_content: this.sendsContent(callback, filters.length > 0),
    };
  }

  private slack(): Mapping {
    const { general, notices } = this.file;
    const channels = namesOf(general.take('alerting'));
    const at = (channel: string): string => `${general.at('alerting')}: ${channel}`;
    for (const other of channels.filter((channel) => channel !== 'slack'))
      notices.notApplied(at(other), 'budget alerts go to SLUICE_ALERT_WEBHOOK_URL, and the rest come from metrics');
    if (!channels.includes('slack') || this.isOverridden(at('slack'), 'SLUICE_ALERT_WEBHOOK_URL')) return {};
    const [types, byType] = [general.take('alert_types'), general.section('alert_to_webhook_url')];
    if (types !== undefined && !namesOf(types).includes('budget_alerts')) {
      notices.notApplied(at('slack'), 'Sluice sends only budget alerts, which alert_types leaves out');
      return {};
    }
    const [own, ...more] = [byType.take('budget_alerts') ?? []].flat() as Text[];
    if (more.length > 0) notices.add(byType.at('budget_alerts'), 'only the first URL gets the alerts');
    const url = this.usable(own) ?? this.variable('SLACK_WEBHOOK_URL');
    if (url === undefined) notices.notApplied(at('slack'), 'SLACK_WEBHOOK_URL is not set');
    else
      notices.add(
        at('slack'),
        'Slack gets budget alerts only. Alerts for errors, latency and outages come from metrics',
      );
    return url === undefined ? {} : { alert_webhook_url: url, alert_webhook_format: 'slack' };
  }

  /** Returns the first of these callbacks that sees successful requests, and explains any that is left out. */
  private find(...names: readonly string[]): Callback | undefined {
    const { litellm, notices } = this.file;
    const under = (key: string): { name: string; where: string }[] =>
      namesOf(litellm.peek(key))
        .filter((name) => names.includes(name))
        .map((name) => ({ name, where: `${litellm.at(key)}: ${name}` }));
    const [always, failures] = [under('callbacks'), under('failure_callback')];
    const [first] = [...always, ...under('success_callback')];
    for (const { where } of under('service_callback'))
      notices.notApplied(where, "the stores' health is in the metrics");
    if (first !== undefined) return { ...first, seesFailures: always.length + failures.length > 0 };
    for (const { where } of failures)
      notices.notApplied(where, 'Sluice cannot export failed requests alone. See docs/exports.md');
    return undefined;
  }

  private sendsContent({ where, seesFailures }: Callback, isWithheld: boolean): boolean {
    if (!seesFailures) this.file.notices.add(where, 'failed requests are exported too, without their content');
    if (this.hidesContent || isWithheld) return false;
    this.hidesFailures ||= !seesFailures;
    this.file.notices.add(where, ONLY_SOME_TEAMS);
    return true;
  }

  private otelLoggingIsOff(): boolean {
    const { top, litellm } = this.file;
    return [top, litellm].some((section) => {
      const all = section.peek('callback_settings');
      const value = isMapping(all) && isMapping(all.otel) ? all.otel.message_logging : undefined;
      return value !== undefined && !isOn(value);
    });
  }

  private otelHidesContent(): boolean {
    return this.otelLoggingIsOff() || /^(?:false|no_content)$/i.test(this.file.variables.environment[CAPTURE] ?? '');
  }

  private isOverridden(where: string, name: string): boolean {
    const isSet = Boolean(this.file.variables.environment[name]?.trim());
    if (isSet) this.file.notices.notApplied(where, `${name} is set, and takes its place`);
    return isSet;
  }

  private variable(name: string): Text | undefined {
    return this.usable(this.file.variables.get(name));
  }

  /** An import keeps a reference whose variable is not set. */
  private usable(text: Text | undefined): Text | undefined {
    return this.file.keepsUnset || textOf(text) !== undefined ? text : undefined;
  }
}
