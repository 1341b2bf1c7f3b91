import { render } from './tools';

test('a Secret is mounted as a whole folder, so that Kubernetes updates its files', () => {
  const { pod } = render({ mountedSecret: 'keys' });
  expect(pod.volumes).toContainEqual({ name: 'secret-files', secret: { secretName: 'keys', optional: true } });
  expect(pod.containers[0].volumeMounts).toContainEqual({
    name: 'secret-files',
    mountPath: '/etc/sluice-secrets',
    readOnly: true,
  });
  expect(JSON.stringify(render({ mountedSecret: '' }).pod)).not.toContain('secret-files');
});
