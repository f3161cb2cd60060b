import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 24 * 3_600_000;
const VALID_DAYS = 3650;

/** A certificate and its private key, in PEM. */
export interface Credentials {
  readonly certificate: string;
  readonly key: string;
}

export interface Authority extends Credentials {
  issue(name: string, hosts: readonly string[]): Promise<Credentials>;
}

export async function newAuthority(): Promise<Authority> {
  const terms = {
    signingAlgorithm: ALGORITHM,
    // Another host's clock may be behind.
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
  };
  const own = await newKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...{ ...terms, name: 'CN=replab authority', keys: own },
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(own.publicKey),
    ],
  });
  return {
    ...inPem(root, own),
    async issue(name, hosts) {
      const keys = await newKeys();
      const certificate = await x509.X509CertificateGenerator.create({
        ...{ ...terms, subject: `CN=replab ${name}`, issuer: root.subject },
        ...{ publicKey: keys.publicKey, signingKey: own.privateKey },
        extensions: [
          new x509.BasicConstraintsExtension(false, undefined, true),
          new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
          // On a route, a server is another's client.
          new x509.ExtendedKeyUsageExtension([
            x509.ExtendedKeyUsage.serverAuth,
            x509.ExtendedKeyUsage.clientAuth,
          ]),
          new x509.SubjectAlternativeNameExtension(
            hosts.map((host) => ({ type: isIP(host) ? 'ip' : 'dns', value: host })),
          ),
          await x509.AuthorityKeyIdentifierExtension.create(own.publicKey),
        ],
      });
      return inPem(certificate, keys);
    },
  };
}

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function inPem(certificate: x509.X509Certificate, keys: webcrypto.CryptoKeyPair): Credentials {
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { certificate: `${certificate.toString('pem')}\n`, key };
}
